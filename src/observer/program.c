#include "observer/program.h"

#include "observer/access_log.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>

/* The linker's name for the header of the file that this code is in. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

enum { MOST_SEGMENTS = 32, DYNAMIC_AT_A_TIME = 32 };

struct image {
    long fd;
    size_t len;
    union {
        ElfW(Ehdr) header;
        char start[1024];
    };
};

/* What lies past the file's end reads as zeros. */
static void read_at(const struct image *image, uint64_t offset, void *data, size_t size)
{
    memset(data, 0, size);
    if (offset <= image->len && size <= image->len - offset)
        memcpy(data, image->start + offset, size);
    else
        SYSCALL(SYS_pread64, image->fd, data, size, offset);
}

static bool read_segment(const struct image *image, size_t number, ElfW(Phdr) * segment)
{
    if (number >= image->header.e_phnum || number >= MOST_SEGMENTS)
        return false;
    read_at(image, image->header.e_phoff + number * sizeof *segment, segment, sizeof *segment);
    return true;
}

static uint64_t offset_of(const struct image *image, uint64_t address)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; read_segment(image, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    return 0;
}

static bool needs_sanitizer_first(const struct image *image, const ElfW(Phdr) * dynamic)
{
    ElfW(Dyn) tags[DYNAMIC_AT_A_TIME];
    uint64_t first = 0, strings = 0;
    for (size_t i = 0; !strings && i < dynamic->p_filesz / sizeof *tags; i++) {
        if (i % DYNAMIC_AT_A_TIME == 0)
            read_at(image, dynamic->p_offset + i * sizeof *tags, tags, sizeof tags);
        const ElfW(Dyn) *tag = &tags[i % DYNAMIC_AT_A_TIME];
        if (tag->d_tag == DT_NULL)
            return false;
        if (tag->d_tag == DT_NEEDED && !first)
            first = tag->d_un.d_val;
        if (tag->d_tag == DT_STRTAB)
            strings = tag->d_un.d_ptr;
    }
    char name[sizeof "libclang_rt.asan"];
    read_at(image, offset_of(image, strings) + first, name, sizeof name);
    return observer_starts(name, "libasan.so") || observer_starts(name, "libclang_rt.asan");
}

static bool is_go_note(const struct image *image, const ElfW(Phdr) * notes)
{
    struct {
        ElfW(Nhdr) header;
        char name[4];
    } note;
    uint64_t at = 0;
    for (int i = 0; i < MOST_SEGMENTS && at < notes->p_filesz; i++) {
        read_at(image, notes->p_offset + at, &note, sizeof note);
        if (memcmp(note.name, "Go\0", sizeof note.name) == 0)
            return true;
        at += sizeof note.header + ((note.header.n_namesz + 3ULL) & ~3ULL) + ((note.header.n_descsz + 3ULL) & ~3ULL);
    }
    return false;
}

static void inspect_elf(const struct image *image, struct program *program)
{
    program->format = PROGRAM_FOREIGN;
    if (image->header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        image->header.e_machine != own_header.e_machine)
        return;
    ElfW(Phdr) segment;
    for (size_t i = 0; read_segment(image, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            read_at(image, segment.p_offset, program->interpreter, sizeof program->interpreter - 1);
            if (observer_starts(observer_basename(program->interpreter), "ld-musl"))
                return;
        }
        program->bypasses_libc |= segment.p_type == PT_NOTE && is_go_note(image, &segment);
        program->sanitized |= segment.p_type == PT_DYNAMIC && needs_sanitizer_first(image, &segment);
    }
    program->format = PROGRAM_NATIVE;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static void inspect_script(const struct image *image, struct program *program)
{
    size_t at = 2, len = 0;
    while (at < image->len && is_blank(image->start[at]))
        at++;
    for (; at < image->len && len + 1 < sizeof program->interpreter; at++) {
        if (is_blank(image->start[at]) || image->start[at] == '\n')
            break;
        program->interpreter[len++] = image->start[at];
    }
    program->format = len ? PROGRAM_SCRIPT : PROGRAM_UNKNOWN;
}

void program_inspect(const char *path, struct program *program)
{
    struct image image = {.fd = SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
    *program = (struct program){.format = image.fd < 0 ? PROGRAM_UNREADABLE : PROGRAM_UNKNOWN};
    if (image.fd < 0)
        return;
    long len = SYSCALL(SYS_pread64, image.fd, image.start, sizeof image.start, 0);
    image.len = len < 0 ? 0 : (size_t)len;
    if (observer_starts(image.start, "#!"))
        inspect_script(&image, program);
    else if (observer_starts(image.start, ELFMAG))
        inspect_elf(&image, program);
    SYSCALL(SYS_close, image.fd);
}
