#include "format/encoding.h"

#include "base/text.h"

#include <endian.h>
#include <stdlib.h>
#include <unistr.h>

static bool starts(const char *data, size_t len, const char *prefix, size_t prefix_len)
{
    return len >= prefix_len && memcmp(data, prefix, prefix_len) == 0;
}

enum encoding encoding_detect(const char *data, size_t len, size_t *mark_len)
{
    *mark_len = 2;
    if (starts(data, len, "\xff\xfe", 2))
        return ENCODING_UTF16_LITTLE;
    if (starts(data, len, "\xfe\xff", 2))
        return ENCODING_UTF16_BIG;
    *mark_len = starts(data, len, "\xef\xbb\xbf", 3) ? 3 : 0;
    if (len >= 4 && data[0] && !data[1] && data[2] && !data[3])
        return ENCODING_UTF16_LITTLE;
    if (len >= 4 && !data[0] && data[1] && !data[2] && data[3])
        return ENCODING_UTF16_BIG;
    return ENCODING_BYTES;
}

size_t encoding_add_utf16(struct buf *out, const char *data, size_t len, enum encoding encoding)
{
    enum { NOT_WHOLE = -2 };
    size_t count = len / 2, used = 0;
    uint16_t *units = memcpy(xmalloc(len + 1), data, len);
    for (size_t i = 0; i < count; i++)
        units[i] = encoding == ENCODING_UTF16_BIG ? be16toh(units[i]) : le16toh(units[i]);
    ucs4_t character;
    for (int taken; used < count && (taken = u16_mbtoucr(&character, units + used, count - used)) != NOT_WHOLE;) {
        utf8_encode(out, character);
        used += taken > 0 ? (size_t)taken : 1;
    }
    free(units);
    return used * 2;
}

bool encoding_is_utf8(const char *text, size_t len)
{
    return !u8_check((const uint8_t *)text, len);
}

static uint32_t from_windows_1252(unsigned char byte)
{
    static const uint16_t unlike_latin_1[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
    };
    return byte >= 0x80 && byte < 0xa0 ? unlike_latin_1[byte - 0x80] : byte;
}

void encoding_add_repaired(struct buf *out, const char *text, size_t len)
{
    for (size_t i = 0; i < len;) {
        uint32_t character;
        size_t size = utf8_decode(text + i, len - i, &character);
        utf8_encode(out, character == UTF8_INVALID ? from_windows_1252((unsigned char)text[i]) : character);
        i += size;
    }
}

const char *encoding_foreign_kind(const char *data, size_t len)
{
    static const struct {
        const char *start;
        size_t len;
        const char *kind;
    } kinds[] = {
        {"\x1f\x8b", 2, "compressed with gzip"},
        {"\3757zXZ", 5, "compressed with xz"},
        {"\x28\xb5\x2f\xfd", 4, "compressed with zstd"},
        {"PK\3\4", 4, "a zip archive or a spreadsheet's workbook"},
        {"\xd0\xcf\x11\xe0", 4, "a spreadsheet's workbook"},
        {"SQLite format 3", 16, "an SQLite database"},
        {"\xff\xfe\0\0", 4, "in UTF-32"},
        {"\0\0\xfe\xff", 4, "in UTF-32"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts(data, len, kinds[i].start, kinds[i].len))
            return kinds[i].kind;
    return NULL;
}
