/* Layer rules and group tables: the filters that run inside the pair search.
 *
 * Both are immutable and reference-counted; worlds hold references of their own. Every call here
 * may be made from any thread, and copies what it is given, names included. */
#ifndef SLUICE_FILTER_H
#define SLUICE_FILTER_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SLC_MAX_TABLE_LAYERS 1024u
#define SLC_MAX_TREES 32u
#define SLC_MAX_SUBGROUPS 65536u /* in a group table that has no callback */

/* What a pair, or a query and a body, must pass, in order. */
typedef enum slc_stage {
    SLC_STAGE_NONE = 0, /* nothing stops it */
    SLC_STAGE_BODY = 1, /* the body takes part at all */
    SLC_STAGE_TREE = 2,
    SLC_STAGE_LAYER = 3,
    SLC_STAGE_INSTANCE = 4, /* motion, group, exclusion; a query's body filter and ignore list */
    SLC_STAGE_BOUNDS = 5,
    SLC_STAGE_HOOK = 6, /* the pair hook; a query's pre-filter */
    SLC_STAGE_SHAPE = 7,
    SLC_STAGE_GEOMETRY = 8,
    SLC_STAGE_RESULT = 9 /* the listener; a query's post-filter */
} slc_stage;

#define SLC_STAGE_COUNT 10u

/* An index on the table route, a group and a mask on the mask route, anything on the custom one. */
typedef uint64_t slc_layer;

typedef struct slc_rules slc_rules;
typedef struct slc_group_table slc_group_table;

/* ---- The table route ---- */

typedef struct slc_table_layer {
    const char *name; /* for messages; may be null */
    uint32_t tree;
} slc_table_layer;

/* One symmetric cell. */
typedef struct slc_table_cell {
    uint32_t a, b;
    slc_response response; /* the default is block */
} slc_table_cell;

typedef struct slc_table_rules_desc {
    const slc_table_layer *layers;
    uint32_t layer_count;
    /* Every cell starts as ignore. `stances` may fill them as Unreal does: stances[a * layer_count
     * + b] is a's response to b (by default ignore), and the lesser of the two sides wins. Then
     * `cells` are set, in order. */
    const slc_response *stances;
    const slc_table_cell *cells;
    uint32_t cell_count;
    const char *const *tree_names; /* null, or one for each tree up to the highest in `layers` */
    slc_allocator allocator;
} slc_table_rules_desc;

/* ---- The mask route ---- */

/* A layer of the mask route. The bits are stored inverted, so a layer left at zero has every bit of
 * both, while slc_layer_pack(0, 0) meets nothing. */
SLC_INLINE_API slc_layer slc_layer_pack(uint32_t group, uint32_t mask) {
    return ~((uint64_t)mask << 32 | group);
}

/* Gives back what was packed. Two zeros here are no bits, though as a desc's `solver_bits` or a
 * child's `bits` they would stand for all. */
SLC_INLINE_API slc_group_mask slc_layer_unpack(slc_layer layer) {
    const slc_group_mask bits = {(uint32_t)~layer, (uint32_t)(~layer >> 32)};
    return bits;
}

/* A body goes in the first tree where its group has an included bit and no excluded one, or else
 * in the last. */
typedef struct slc_mask_tree {
    const char *name;
    uint32_t include, exclude;
} slc_mask_tree;

typedef struct slc_mask_rules_desc {
    const slc_mask_tree *trees;
    uint32_t tree_count;            /* zero is one tree for everything */
    bool either_way;                /* one side's mask is enough, as in Godot */
    const char *const *group_names; /* for the lowest bits; may be null */
    uint32_t group_name_count;
    slc_allocator allocator;
} slc_mask_rules_desc;

/* ---- The custom route ---- */

/* What a custom rule is asked. Each callback reads only the fields that it names. */
typedef struct slc_rule_question {
    slc_layer layer, other_layer;
    uint32_t tree;
} slc_rule_question;

/* The callbacks must be pure: answers are cached. Any thread may call them, and they must not call
 * the library. `context` must outlive the rules. */
typedef struct slc_custom_rules_desc {
    /* `layer` against `other_layer`. It is asked both ways, and the lesser answer holds. The
     * default is block. */
    slc_response (*response)(const slc_rule_question *question, void *context);
    /* The tree of `layer`. Null puts everything in tree 0. */
    uint32_t (*tree)(const slc_rule_question *question, void *context);
    /* May `layer` meet anything in `tree`? A pair needs a yes from both sides. Null derives it,
     * which cannot be wrong. */
    bool (*tree_filter)(const slc_rule_question *question, void *context);
    /* The name of `layer`, or null. May be null. */
    const char *(*layer_name)(const slc_rule_question *question, void *context);
    void *context;
    uint32_t tree_count; /* zero is 1 */
    const char *const *tree_names;
    slc_allocator allocator;
} slc_custom_rules_desc;

/* Errors: OUT_OF_RANGE for a layer, tree or response, with its index. */
SLC_API slc_result slc_rules_create_table(const slc_table_rules_desc *desc, slc_rules **rules);
SLC_API slc_result slc_rules_create_mask(const slc_mask_rules_desc *desc, slc_rules **rules);
SLC_API slc_result slc_rules_create_custom(const slc_custom_rules_desc *desc, slc_rules **rules);

typedef struct slc_layer_tree {
    slc_layer layer;
    uint32_t tree;
} slc_layer_tree;

/* The same rules with some layers in other trees, which may be new ones. That changes speed and the
 * tree sets of queries, but no pair: a custom tree filter is still asked about the old trees. Of
 * two moves of one layer the later wins. It uses the allocator of `from`.
 * Errors: OUT_OF_RANGE for a layer or a tree, with its index. */
SLC_API slc_result slc_rules_create_remapped(slc_rules *from, const slc_layer_tree *moves,
                                             uint32_t count, slc_rules **rules);

/* These take and drop a reference. Null is ignored. */
SLC_API void slc_rules_retain(slc_rules *rules);
SLC_API void slc_rules_release(slc_rules *rules);

/* Errors: OUT_OF_RANGE for a layer that the rules do not have. */
SLC_API slc_result slc_rules_get_response(const slc_rules *rules, slc_layer a, slc_layer b,
                                          slc_response *response);
SLC_API slc_result slc_rules_get_tree(const slc_rules *rules, slc_layer layer, uint32_t *tree);

/* ---- Groups ---- */

/* Bodies with the same non-zero id meet only if they share a table, their subgroups differ, and the
 * table allows those two. */
typedef struct slc_group {
    uint32_t id;
    uint32_t subgroup;
    slc_group_table *table;
} slc_group;

typedef struct slc_subgroup_pair {
    uint32_t a, b;
} slc_subgroup_pair;

typedef struct slc_group_question {
    uint32_t group;
    slc_subgroup_pair subgroups; /* the lower first */
} slc_group_question;

typedef struct slc_group_table_desc {
    uint32_t subgroup_count;
    const slc_subgroup_pair *disabled; /* every other pair collides */
    uint32_t disabled_count;
    /* Stands in for `disabled`, which must be empty. It runs on the workers, may be asked twice
     * about one pair, and must not call the library. Refilter the bodies when its answer changes.
     */
    bool (*collide)(const slc_group_question *question, void *context);
    void *context; /* must outlive the table */
    slc_allocator allocator;
} slc_group_table_desc;

/* Errors: OUT_OF_RANGE for a subgroup, with its index. */
SLC_API slc_result slc_group_table_create(const slc_group_table_desc *desc,
                                          slc_group_table **table);

/* These take and drop a reference. Null is ignored. */
SLC_API void slc_group_table_retain(slc_group_table *table);
SLC_API void slc_group_table_release(slc_group_table *table);

#ifdef __cplusplus
}
#endif

#endif
