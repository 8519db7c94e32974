/* Writes and reads the rules of all three routes. */
#include "engine/record/capture_rules.h"

#include "filters/rules.h"

/* ---- Writing ---- */

static void put_layers(slc_wire *wire, const slc_rules *rules, const slc_layer *layers) {
    bool table = rules->route == ROUTE_TABLE;
    uint32_t count = wire_u32(wire, table ? rules->table.layer_count : array_length(layers));
    for (uint32_t i = 0; i < count; i++) {
        slc_layer layer = wire_u64(wire, table ? i : layers[i]);
        wire_u8(wire, slc_rules_tree(rules, layer));
        slc_name name = slc_rules_layer_name(rules, layer);
        wire_text(wire, table ? rules->table.layers[i].name : name.text);
    }
    for (uint32_t i = 0; i < count * count; i++) {
        slc_layer a = table ? i / count : layers[i / count];
        slc_layer b = table ? i % count : layers[i % count];
        bool hidden = slc_rules_tree_filter_hides(rules, a, b);
        wire_u8(wire, hidden ? SLC_RESPONSE_IGNORE : slc_rules_stance(rules, a, b));
    }
}

static void put_masks(slc_wire *wire, const slc_rules *rules) {
    const slc_mask_rules_desc *mask = &rules->mask;
    wire_u8(wire, mask->either_way);
    wire_u8(wire, mask->tree_count);
    for (uint32_t i = 0; i < mask->tree_count; i++) {
        wire_u32(wire, mask->trees[i].include);
        wire_u32(wire, mask->trees[i].exclude);
    }
    wire_u8(wire, mask->group_name_count);
    for (uint32_t i = 0; i < mask->group_name_count; i++) {
        wire_text(wire, mask->group_names[i]);
    }
    wire_u32(wire, rules->moved_count);
    for (uint32_t i = 0; i < rules->moved_count; i++) {
        wire_u64(wire, rules->moved[i].layer);
        wire_u8(wire, rules->moved[i].tree);
    }
}

void slc_capture_rules(slc_wire *wire, const slc_rules *rules, const slc_layer *layers) {
    _Static_assert(ROUTE_TABLE == 0 && ROUTE_MASK == 1 && ROUTE_CUSTOM == 2, "as the format says");
    wire_u8(wire, TAG_RULES);
    wire_u8(wire, rules->route);
    wire_u8(wire, rules->tree_count);
    for (uint32_t tree = 0; tree < rules->tree_count; tree++) {
        wire_text(wire, rules->tree_names[tree]);
    }
    if (rules->route == ROUTE_MASK) {
        put_masks(wire, rules);
    } else {
        put_layers(wire, rules, layers);
    }
}

/* ---- Reading ---- */

struct slc_answers {
    slc_answers *next;
    slc_layer *layers;     /* array, rising */
    slc_table_layer *rows; /* array; the names point into `bytes` */
    slc_response *stances; /* array */
    uint8_t *bytes;        /* array: a copy of the entry's list of layers */
};

typedef struct tree_list {
    uint32_t count;
    const char *names[SLC_MAX_TREES];
} tree_list;

void slc_answers_free(slc_answers *answers, slc_heap *heap) {
    while (answers) {
        slc_answers *next = answers->next;
        array_free(heap, answers->layers);
        array_free(heap, answers->rows);
        array_free(heap, answers->stances);
        array_free(heap, answers->bytes);
        slc_heap_release(heap, answers, sizeof *answers);
        answers = next;
    }
}

/* SLC_NO_INDEX for a layer that was not captured. */
static uint32_t row_of(const slc_answers *answers, slc_layer layer) {
    uint32_t count = array_length(answers->layers);
    uint32_t row = layer_rank(answers->layers, count, layer);
    return row < count && answers->layers[row] == layer ? row : SLC_NO_INDEX;
}

static slc_response answer_response(const slc_rule_question *question, void *context) {
    const slc_answers *answers = context;
    uint32_t a = row_of(answers, question->layer), b = row_of(answers, question->other_layer);
    if (a == SLC_NO_INDEX || b == SLC_NO_INDEX) {
        return SLC_RESPONSE_IGNORE;
    }
    return answers->stances[a * array_length(answers->layers) + b];
}

static uint32_t answer_tree(const slc_rule_question *question, void *context) {
    const slc_answers *answers = context;
    uint32_t row = row_of(answers, question->layer);
    return row == SLC_NO_INDEX ? SLC_NO_INDEX : answers->rows[row].tree;
}

static const char *answer_name(const slc_rule_question *question, void *context) {
    const slc_answers *answers = context;
    uint32_t row = row_of(answers, question->layer);
    return row == SLC_NO_INDEX ? NULL : answers->rows[row].name;
}

/* The wire's bytes last for one step, and custom rules are asked for names after that. */
static bool keep_names(slc_answers *answers, const slc_wire *wire, size_t from) {
    if (!array_resize(wire->heap, answers->bytes, wire->at - from + 1)) {
        return false;
    }
    memcpy(answers->bytes, wire->data + from, wire->at - from);
    for (uint32_t i = 0; i < array_length(answers->rows); i++) {
        const char **name = &answers->rows[i].name;
        if (*name) {
            *name = (const char *)answers->bytes + (*name - (const char *)(wire->data + from));
        }
    }
    return true;
}

static slc_result read_answers(slc_wire *wire, slc_answers *answers) {
    uint32_t count = wire_u32(wire, 0);
    if (count > SLC_MAX_TABLE_LAYERS || !wire_holds(wire, count * count, 1)) {
        return result_bad_capture("has rules with too many layers");
    }
    if (!array_resize(wire->heap, answers->layers, count) ||
        !array_resize(wire->heap, answers->rows, count) ||
        !array_resize(wire->heap, answers->stances, count * count)) {
        return result_out_of_memory();
    }
    size_t from = wire->at;
    for (uint32_t i = 0; i < count; i++) {
        answers->layers[i] = wire_u64(wire, 0);
        answers->rows[i].tree = wire_u8(wire, 0);
        answers->rows[i].name = wire_text(wire, NULL);
        if (i > 0 && answers->layers[i] <= answers->layers[i - 1]) {
            return result_bad_capture("has rules whose layers are out of order");
        }
    }
    if (!keep_names(answers, wire, from)) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < count * count; i++) {
        answers->stances[i] = (slc_response)wire_u8(wire, 0);
    }
    return wire_status(wire);
}

static slc_result create_table(const slc_answers *answers, const tree_list *trees,
                               slc_allocator allocator, slc_rules **rules) {
    slc_table_rules_desc desc = {.layers = answers->rows,
                                 .layer_count = array_length(answers->rows),
                                 .stances = answers->stances,
                                 .tree_names = trees->names,
                                 .allocator = allocator};
    return slc_rules_create_table(&desc, rules);
}

static slc_result create_custom(slc_answers *answers, const tree_list *trees,
                                slc_allocator allocator, slc_rules **rules) {
    slc_custom_rules_desc desc = {.response = answer_response,
                                  .tree = answer_tree,
                                  .layer_name = answer_name,
                                  .context = answers,
                                  .tree_count = trees->count,
                                  .tree_names = trees->names,
                                  .allocator = allocator};
    return slc_rules_create_custom(&desc, rules);
}

static slc_result read_layers(slc_wire *wire, slc_route route, const tree_list *trees,
                              slc_answers **kept, slc_rules **rules) {
    slc_answers *answers = slc_heap_allocate_zeroed(wire->heap, sizeof *answers);
    if (!answers) {
        return result_out_of_memory();
    }
    slc_result result = read_answers(wire, answers);
    if (!slc_failed(result) && route == ROUTE_CUSTOM) {
        answers->next = *kept;
        *kept = answers;
        return create_custom(answers, trees, wire->heap->allocator, rules);
    }
    if (!slc_failed(result)) {
        result = create_table(answers, trees, wire->heap->allocator, rules);
    }
    slc_answers_free(answers, wire->heap);
    return result;
}

static slc_result read_moves(slc_wire *wire, slc_rules *unmoved, slc_rules **rules) {
    uint32_t count = wire_u32(wire, 0);
    slc_layer_tree *moves = NULL;
    if (!wire_holds(wire, count, 9)) {
        return wire_status(wire);
    }
    if (!array_resize(wire->heap, moves, count)) {
        return result_out_of_memory();
    }
    bool rising = true;
    for (uint32_t i = 0; i < count; i++) {
        moves[i].layer = wire_u64(wire, 0);
        moves[i].tree = wire_u8(wire, 0);
        rising &= i == 0 || moves[i].layer > moves[i - 1].layer;
    }
    slc_result result = rising ? slc_rules_create_remapped(unmoved, moves, count, rules)
                               : result_bad_capture("has rules whose layers are out of order");
    array_free(wire->heap, moves);
    return result;
}

static slc_result read_masks(slc_wire *wire, const tree_list *trees, slc_rules **rules) {
    slc_mask_tree bits[SLC_MAX_TREES];
    const char *group_names[32];
    slc_mask_rules_desc desc = {
        .trees = bits, .group_names = group_names, .allocator = wire->heap->allocator};
    desc.either_way = wire_u8(wire, 0);
    desc.tree_count = wire_u8(wire, 0);
    if (desc.tree_count > trees->count) {
        return result_bad_capture("has masks for more trees than its rules have");
    }
    for (uint32_t i = 0; i < desc.tree_count; i++) {
        bits[i].name = trees->names[i];
        wire_field(wire, bits[i].include);
        wire_field(wire, bits[i].exclude);
    }
    desc.group_name_count = wire_u8(wire, 0);
    if (desc.group_name_count > SLC_COUNT_OF(group_names)) {
        return result_bad_capture("names more than 32 groups");
    }
    for (uint32_t i = 0; i < desc.group_name_count; i++) {
        group_names[i] = wire_text(wire, NULL);
    }
    slc_rules *unmoved;
    SLC_TRY(slc_rules_create_mask(&desc, &unmoved));
    slc_result result = read_moves(wire, unmoved, rules);
    slc_rules_release(unmoved);
    return result;
}

slc_result slc_replay_read_rules(slc_wire *wire, slc_answers **answers, slc_rules **rules) {
    uint32_t route = wire_u8(wire, 0);
    tree_list trees = {.count = wire_u8(wire, 0)};
    if (route > ROUTE_CUSTOM || trees.count > SLC_MAX_TREES) {
        return result_bad_capture("has rules of an unknown route, or with too many trees");
    }
    for (uint32_t tree = 0; tree < trees.count; tree++) {
        trees.names[tree] = wire_text(wire, NULL);
    }
    return route == ROUTE_MASK ? read_masks(wire, &trees, rules)
                               : read_layers(wire, (slc_route)route, &trees, answers, rules);
}
