/* Checks the descs of layer rules and copies each into one counted block. */
#include "filters/rules.h"

#include "base/platform/compiler.h"
#include "base/result.h"

/* ---- The block: the struct, then arrays and names in 8-byte steps ---- */

typedef struct block {
    slc_rules *rules;
    char *next;
} block;

static size_t padded(size_t size) {
    return (size + 7) & ~(size_t)7;
}

static size_t name_size(const char *name) {
    return name ? padded(strlen(name) + 1) : 0;
}

static size_t names_size(const char *const *names, uint32_t count) {
    size_t size = 0;
    for (uint32_t i = 0; names && i < count; i++) {
        size += name_size(names[i]);
    }
    return size;
}

static slc_result block_open(const slc_allocator *allocator, size_t extra, block *opened) {
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, allocator));
    slc_rules *rules = slc_heap_allocate_zeroed(&heap, sizeof *rules + extra);
    if (!rules) {
        return result_out_of_memory();
    }
    rules->heap = heap;
    atomic_init(&rules->references, 1);
    *opened = (block){rules, (char *)(rules + 1)};
    return result_ok();
}

static void *block_take(block *from, size_t size) {
    void *taken = from->next;
    from->next += padded(size);
    return taken;
}

static const char *copy_name(block *into, const char *name) {
    if (!name) {
        return NULL;
    }
    size_t size = strlen(name) + 1;
    return memcpy(block_take(into, size), name, size);
}

static void copy_names(block *into, const char **to, const char *const *from, uint32_t count) {
    for (uint32_t i = 0; from && i < count; i++) {
        to[i] = copy_name(into, from[i]);
    }
}

void slc_rules_retain(slc_rules *rules) {
    if (rules) {
        refcount_retain(&rules->references);
    }
}

void slc_rules_release(slc_rules *rules) {
    while (rules && refcount_release(&rules->references)) {
        slc_rules *original = rules->original;
        slc_heap_release(&rules->heap, rules, heap_bytes(&rules->heap));
        rules = original;
    }
}

static slc_result out_of_range(const char *argument, uint32_t index, const char *reason) {
    return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, argument, reason), index);
}

static slc_result validate_tree(uint32_t tree, const char *argument, uint32_t index) {
    return tree < SLC_MAX_TREES ? result_ok()
                                : out_of_range(argument, index, "has a tree beyond SLC_MAX_TREES");
}

static slc_result validate_tree_count(uint32_t count) {
    return count <= SLC_MAX_TREES ? result_ok()
                                  : out_of_range("tree_count", SLC_NO_INDEX, "is above 32");
}

/* ---- The table route ---- */

static slc_result validate_cells(const slc_table_rules_desc *desc) {
    uint32_t count = desc->layer_count;
    for (uint32_t i = 0; desc->stances && i < count * count; i++) {
        if ((uint32_t)desc->stances[i] > SLC_RESPONSE_BLOCK) {
            return out_of_range("stances", i, "is not a response");
        }
    }
    if (desc->cell_count && !desc->cells) {
        return result_null("cells");
    }
    for (uint32_t i = 0; i < desc->cell_count; i++) {
        const slc_table_cell *cell = &desc->cells[i];
        if (cell->a >= count || cell->b >= count) {
            return out_of_range("cells", i, "names a layer beyond `layer_count`");
        }
        if ((uint32_t)cell->response > SLC_RESPONSE_BLOCK) {
            return out_of_range("cells", i, "holds no valid response");
        }
    }
    return result_ok();
}

static slc_result validate_table(const slc_table_rules_desc *desc) {
    if (desc->layer_count == 0 || desc->layer_count > SLC_MAX_TABLE_LAYERS) {
        return out_of_range("layer_count", SLC_NO_INDEX, "is not from 1 to 1,024");
    }
    if (!desc->layers) {
        return result_null("layers");
    }
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        SLC_TRY(validate_tree(desc->layers[i].tree, "layers", i));
    }
    return validate_cells(desc);
}

static uint32_t table_tree_count(const slc_table_layer *layers, uint32_t count) {
    uint32_t trees = 0;
    for (uint32_t i = 0; i < count; i++) {
        trees = max_u32(trees, layers[i].tree + 1);
    }
    return trees;
}

static void fill_table(slc_response *table, const slc_table_rules_desc *desc) {
    uint32_t count = desc->layer_count;
    const slc_response *stances = desc->stances;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < count; b++) {
            uint32_t lesser = stances ? min_u32(stances[a * count + b], stances[b * count + a]) : 0;
            table[a * count + b] = (slc_response)max_u32(lesser, SLC_RESPONSE_IGNORE);
        }
    }
    for (uint32_t i = 0; i < desc->cell_count; i++) {
        const slc_table_cell *cell = &desc->cells[i];
        slc_response response = cell->response ? cell->response : SLC_RESPONSE_BLOCK;
        table[cell->a * count + cell->b] = table[cell->b * count + cell->a] = response;
    }
}

slc_result slc_rules_create_table(const slc_table_rules_desc *desc, slc_rules **rules) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(rules);
    SLC_TRY(validate_table(desc));
    uint32_t count = desc->layer_count, tree_count = table_tree_count(desc->layers, count);
    size_t layers_size = count * sizeof(slc_table_layer);
    size_t table_size = count * count * sizeof(slc_response);
    size_t size = padded(layers_size) + padded(table_size);
    size += names_size(desc->tree_names, tree_count);
    for (uint32_t i = 0; i < count; i++) {
        size += name_size(desc->layers[i].name);
    }
    block storage;
    SLC_TRY(block_open(&desc->allocator, size, &storage));

    slc_table_layer *layers = block_take(&storage, layers_size);
    slc_response *table = block_take(&storage, table_size);
    for (uint32_t i = 0; i < count; i++) {
        layers[i].name = copy_name(&storage, desc->layers[i].name);
        layers[i].tree = desc->layers[i].tree;
    }
    fill_table(table, desc);
    slc_rules *made = storage.rules;
    copy_names(&storage, made->tree_names, desc->tree_names, tree_count);
    made->route = ROUTE_TABLE;
    made->tree_count = tree_count;
    made->table = (slc_table_rules_desc){
        .layers = layers, .layer_count = count, .stances = table, .tree_names = made->tree_names};
    *rules = made;
    return result_ok();
}

slc_result slc_rules_create_default(const slc_allocator *allocator, slc_rules **rules) {
    slc_table_rules_desc desc = {.layers = &(slc_table_layer){0},
                                 .layer_count = 1,
                                 .cells = &(slc_table_cell){0},
                                 .cell_count = 1,
                                 .allocator = *allocator};
    return slc_rules_create_table(&desc, rules);
}

/* ---- The mask route ---- */

slc_result slc_rules_create_mask(const slc_mask_rules_desc *desc, slc_rules **rules) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(rules);
    SLC_TRY(validate_tree_count(desc->tree_count));
    if (desc->tree_count && !desc->trees) {
        return result_null("trees");
    }
    if (desc->group_name_count > 32) {
        return out_of_range("group_name_count", SLC_NO_INDEX, "is above 32");
    }
    static const slc_mask_tree everything = {.include = UINT32_MAX};
    const slc_mask_tree *given = desc->tree_count ? desc->trees : &everything;
    uint32_t count = max_u32(desc->tree_count, 1);
    uint32_t name_count = desc->group_names ? desc->group_name_count : 0;
    size_t trees_size = count * sizeof(slc_mask_tree), list_size = name_count * sizeof(char *);
    size_t size = padded(trees_size) + padded(list_size);
    size += names_size(desc->group_names, name_count);
    for (uint32_t i = 0; i < count; i++) {
        size += name_size(given[i].name);
    }
    block storage;
    SLC_TRY(block_open(&desc->allocator, size, &storage));

    slc_rules *made = storage.rules;
    slc_mask_tree *trees = block_take(&storage, trees_size);
    const char **group_names = (const char **)block_take(&storage, list_size);
    copy_names(&storage, group_names, desc->group_names, name_count);
    for (uint32_t i = 0; i < count; i++) {
        trees[i] = given[i];
        trees[i].name = made->tree_names[i] = copy_name(&storage, given[i].name);
    }
    made->route = ROUTE_MASK;
    made->tree_count = count;
    made->mask = (slc_mask_rules_desc){.trees = trees,
                                       .tree_count = count,
                                       .either_way = desc->either_way,
                                       .group_names = group_names,
                                       .group_name_count = name_count};
    *rules = made;
    return result_ok();
}

/* ---- The custom route ---- */

slc_result slc_rules_create_custom(const slc_custom_rules_desc *desc, slc_rules **rules) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(rules);
    if (!desc->response) {
        return result_null("response");
    }
    SLC_TRY(validate_tree_count(desc->tree_count));
    block storage;
    SLC_TRY(block_open(&desc->allocator, names_size(desc->tree_names, desc->tree_count), &storage));

    slc_rules *made = storage.rules;
    copy_names(&storage, made->tree_names, desc->tree_names, desc->tree_count);
    made->route = ROUTE_CUSTOM;
    made->custom = *desc;
    made->custom.tree_count = made->tree_count = max_u32(desc->tree_count, 1);
    made->custom.tree_names = made->tree_names;
    made->custom.allocator = (slc_allocator){0};
    *rules = made;
    return result_ok();
}

/* ---- Remapping ---- */

static void remap_table(block *storage, const slc_layer_tree *moves, uint32_t count) {
    slc_table_rules_desc *table = &storage->rules->table;
    size_t size = table->layer_count * sizeof(slc_table_layer);
    slc_table_layer *layers = memcpy(block_take(storage, size), table->layers, size);
    for (uint32_t i = 0; i < count; i++) {
        layers[moves[i].layer].tree = moves[i].tree;
    }
    table->layers = layers;
    storage->rules->tree_count = table_tree_count(layers, table->layer_count);
}

/* Inserts each move into the sorted list, which has room, or replaces that layer's. */
static void add_moves(slc_rules *rules, slc_layer_tree *list, const slc_layer_tree *moves,
                      uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = rules->moved_count;
        while (at > 0 && list[at - 1].layer >= moves[i].layer) {
            at--;
        }
        if (at == rules->moved_count || list[at].layer != moves[i].layer) {
            memmove(&list[at + 1], &list[at], (rules->moved_count++ - at) * sizeof *list);
        }
        list[at] = moves[i];
        rules->tree_count = max_u32(rules->tree_count, moves[i].tree + 1);
    }
    rules->moved = list;
}

slc_result slc_rules_create_remapped(slc_rules *from, const slc_layer_tree *moves, uint32_t count,
                                     slc_rules **rules) {
    SLC_REQUIRE(from);
    SLC_REQUIRE(rules);
    if (count && !moves) {
        return result_null("moves");
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t tree;
        SLC_TRY(result_at(slc_rules_get_tree(from, moves[i].layer, &tree), i));
        SLC_TRY(validate_tree(moves[i].tree, "moves", i));
    }
    size_t size = from->route == ROUTE_TABLE
                      ? from->table.layer_count * sizeof(slc_table_layer)
                      : ((size_t)from->moved_count + count) * sizeof(slc_layer_tree);
    block storage;
    SLC_TRY(block_open(&from->heap.allocator, padded(size), &storage));

    /* Everything before `original` is the rules proper. */
    slc_rules *made = memcpy(storage.rules, from, offsetof(slc_rules, original));
    made->original = from->original ? from->original : from;
    slc_rules_retain(made->original);
    if (from->route == ROUTE_TABLE) {
        remap_table(&storage, moves, count);
    } else {
        slc_layer_tree *list = block_take(&storage, size);
        made->moved_count = 0;
        add_moves(made, list, from->moved, from->moved_count);
        add_moves(made, list, moves, count);
    }
    *rules = made;
    return result_ok();
}
