#include "base/order.h"

static struct cycle describe_cycle(struct arena *arena, const struct order_node *nodes, const struct ids *path,
                                   const struct order_edge *edge)
{
    struct buf text = {0};
    VEC_EACH (id, path)
        if (text.len || *id == edge->to)
            buf_printf(&text, "%s -> ", nodes[*id].name);
    buf_puts(&text, nodes[edge->to].name);
    return (struct cycle){nodes[edge->to].name, nodes[path->items[path->len - 1]].name, buf_finish(&text, arena),
                          edge->at};
}

/* The search keeps its own stack, since a chain may be of any length. */
bool order_nodes(struct arena *arena, const struct order_node *nodes, size_t count, struct ids *order,
                 struct cycle *cycle)
{
    uint32_t *followed = ARENA_ARRAY(arena, uint32_t, count);
    bool *placed = ARENA_ARRAY(arena, bool, count);
    struct ids path = {0};
    for (uint32_t start = 0; start < count; start++) {
        VEC_ADD(arena, &path, start);
        while (path.len) {
            uint32_t id = path.items[path.len - 1];
            if (followed[id] == nodes[id].edges.len) {
                if (!placed[id])
                    VEC_ADD(arena, order, id);
                placed[id] = true;
                path.len--;
                continue;
            }
            const struct order_edge *edge = &nodes[id].edges.items[followed[id]++];
            if (followed[edge->to] && !placed[edge->to]) {
                *cycle = describe_cycle(arena, nodes, &path, edge);
                return false;
            }
            VEC_ADD(arena, &path, edge->to);
        }
    }
    return true;
}
