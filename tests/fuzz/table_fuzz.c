#include "fuzz.h"

#include "base/file.h"
#include "format/encoding.h"
#include "format/read_table.h"
#include "format/write_table.h"

#include <sys/mman.h>
#include <unistd.h>

static void check(const struct table *table)
{
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->columns.len; i++) {
            struct value cell = table->rows[row][i];
            if (cell.kind == VALUE_TEXT && (cell.text[cell.len] || !encoding_is_utf8(cell.text, cell.len)))
                abort();
        }
    for (enum table_format format = TABLE_JSON; format <= TABLE_MARKDOWN; format++) {
        struct buf out = {0};
        table_write(&out, table, format, false);
        buf_release(&out);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct table_options choices[] = {
        {0}, {.separator = " ", .decimal = ","}, {.header = "a", .decimal = ".", .totals = "skip"}};
    int fd = memfd_create("table", MFD_CLOEXEC);
    if (fd < 0 || !file_write_all(fd, data, size))
        abort();
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        struct arena arena = {0};
        struct error error;
        struct table table;
        const char *path = arena_printf(&arena, "/proc/self/fd/%d", fd);
        if (table_read(&arena, path, &choices[i], &table, &error))
            check(&table);
        else if (error.kind != ERROR_INPUT || !strstr(error.message, path))
            abort();
        arena_release(&arena);
    }
    close(fd);
    return 0;
}
