#include "fuzz.h"

#include "format/yaml.h"

/* Every place in a scalar must lie at or after its start. */
static void check_positions(const struct node *node, int *budget)
{
    if (--*budget < 0)
        return;
    for (size_t i = 0; i < node->value.len && i < 100; i++) {
        if (node->value.kind == VALUE_LIST) {
            check_positions(node->items[i], budget);
        } else if (node->value.kind == VALUE_MAP) {
            if (node_entry(node, node->entries[i].name) != &node->entries[i])
                abort();
            check_positions(node->entries[i].node, budget);
        } else {
            struct position at = node_position_in(node, i);
            if (at.line < node->at.line || (at.line == node->at.line && at.column < node->at.column))
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct buf message = {0};
    struct error error;
    struct source source = {"fuzz.yaml", "/", (const char *)data, size};
    const struct node *root = yaml_parse(&arena, &source, &error);
    if (root)
        check_positions(root, &(int){1000});
    else if (error.at.source)
        error_render(&error, &message);
    else
        abort();
    buf_release(&message);
    arena_release(&arena);
    return 0;
}
