/* Edits compounds, and finds their children by sub-shape id. An edit works on a list of the
 * children with their ids, and creates the new compound from that. */
#include "base/array.h"
#include "base/search.h"
#include "geometry/compound/compound.h"

static slc_result no_such_child(const char *argument) {
    return result_error(SLC_ERROR_OUT_OF_RANGE, argument, "is the id of no child");
}

static uint64_t placement_id(const void *placements, uint32_t index) {
    return ((const child_placement *)placements)[index].sub_shape;
}

/* The last of `count` children whose id is at most `sub_shape`, or SLC_NO_INDEX. */
static uint32_t last_up_to(const void *ids, uint32_t count, sort_key_fn *id_at,
                           uint32_t sub_shape) {
    return lower_bound(ids, (index_range){0, count}, id_at, (uint64_t)sub_shape + 1) - 1;
}

slc_result slc_shape_get_child(const slc_shape *shape, uint32_t sub_shape,
                               slc_compound_child *child) {
    SLC_REQUIRE(shape);
    SLC_REQUIRE(child);
    while (shape->family == FAMILY_COMPOUND) {
        const compound_shape *compound = as_compound(shape);
        const uint32_t index =
            last_up_to(compound->placements, compound->child_count, placement_id, sub_shape);
        if (index == SLC_NO_INDEX) {
            break;
        }
        sub_shape -= compound->placements[index].sub_shape;
        if (sub_shape == 0) {
            *child = compound->children[index];
            return result_ok();
        }
        shape = compound->children[index].shape;
    }
    return no_such_child("sub_shape");
}

/* ---- Edits ---- */

typedef struct child_list {
    slc_heap heap;
    /* Arrays, by rising id. Each child holds a reference; one that was removed has no shape. */
    slc_compound_child *children;
    uint32_t *ids;
    uint32_t next_id;
} child_list;

static slc_result too_many_ids(void) {
    return result_error(SLC_ERROR_LIMIT, "edits.child",
                        "needs more sub-shape ids than 32 bits can number");
}

static slc_result add_child(child_list *list, const slc_compound_child *child) {
    SLC_TRY(slc_compound_validate_child(child));
    if (child->shape->sub_shape_count > UINT32_MAX - list->next_id) {
        return too_many_ids();
    }
    slc_shape_retain(child->shape);
    array_put(list->children, *child);
    array_put(list->ids, list->next_id);
    list->next_id += child->shape->sub_shape_count;
    return result_ok();
}

static slc_result update_child(child_list *list, uint32_t index, const slc_compound_child *child) {
    SLC_TRY(slc_compound_validate_child(child));
    slc_shape *old = list->children[index].shape;
    if (child->shape != old && !shapes_are_related(child->shape, old)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "edits.child.shape",
                            "is no edit of the child's shape; remove the child and add another");
    }
    const uint64_t end = (uint64_t)list->ids[index] + child->shape->sub_shape_count;
    if (end > UINT32_MAX) {
        return too_many_ids();
    }
    if (index + 1 < array_length(list->ids) && end > list->ids[index + 1]) {
        return result_error(SLC_ERROR_LIMIT, "edits.child.shape",
                            "has gained children, whose ids the next child already has");
    }
    list->next_id = max_u32(list->next_id, (uint32_t)end);
    slc_shape_retain(child->shape);
    slc_shape_release(old);
    list->children[index] = *child;
    return result_ok();
}

/* Hands the edit on to the compound that is child `index`. */
static slc_result edit_within(child_list *list, uint32_t index, const slc_child_edit *edit) {
    slc_compound_child child = list->children[index];
    if (child.shape->family != FAMILY_COMPOUND) {
        return no_such_child("edits.sub_shape");
    }
    slc_child_edit inner = *edit;
    inner.sub_shape -= list->ids[index];
    SLC_TRY(
        slc_shape_edit_compound(&(slc_compound_edit_desc){child.shape, &inner, 1}, &child.shape));
    const slc_result result = update_child(list, index, &child);
    slc_shape_release(child.shape);
    return result;
}

static slc_result apply(child_list *list, const slc_child_edit *edit) {
    if ((uint32_t)edit->action > SLC_EDIT_UPDATE) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "edits.action", "is no SLC_EDIT_");
    }
    if (edit->action == SLC_EDIT_ADD) {
        return add_child(list, &edit->child);
    }
    const uint32_t index = last_up_to(list->ids, array_length(list->ids), u32_at, edit->sub_shape);
    if (index == SLC_NO_INDEX || !list->children[index].shape) {
        return no_such_child("edits.sub_shape");
    }
    if (list->ids[index] != edit->sub_shape) {
        return edit_within(list, index, edit);
    }
    slc_compound_child child = list->children[index];
    switch (edit->action) {
    case SLC_EDIT_REMOVE:
        slc_shape_release(child.shape);
        list->children[index].shape = NULL;
        return result_ok();
    case SLC_EDIT_MOVE:
        child.position = edit->child.position;
        child.rotation = edit->child.rotation;
        break;
    case SLC_EDIT_DISABLE:
        child.flags |= SLC_CHILD_DISABLED;
        break;
    case SLC_EDIT_ENABLE:
        child.flags &= ~(uint32_t)SLC_CHILD_DISABLED;
        break;
    default:
        child = edit->child;
    }
    return update_child(list, index, &child);
}

/* Drops the removed children, and says which ids they leave unused. */
static slc_compound_desc close_list(child_list *list) {
    uint32_t count = 0, next_id = 1;
    for (uint32_t i = 0; i < array_length(list->children); i++) {
        slc_compound_child child = list->children[i];
        if (child.shape) {
            child.skipped_ids = list->ids[i] - next_id;
            next_id = list->ids[i] + child.shape->sub_shape_count;
            list->children[count++] = child;
        }
    }
    array_set_length(list->children, count);
    return (slc_compound_desc){list->children, count, list->heap.allocator,
                               list->next_id - next_id};
}

static slc_result edit_list(child_list *list, const slc_compound_edit_desc *desc,
                            slc_shape **edited) {
    const compound_shape *compound = as_compound(desc->shape);
    const uint64_t room = (uint64_t)compound->child_count + desc->edit_count;
    if (room > UINT32_MAX || !array_reserve(&list->heap, list->children, room) ||
        !array_reserve(&list->heap, list->ids, room)) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < compound->child_count; i++) {
        slc_shape_retain(compound->children[i].shape);
        array_put(list->children, compound->children[i]);
        array_put(list->ids, compound->placements[i].sub_shape);
    }
    for (uint32_t i = 0; i < desc->edit_count; i++) {
        SLC_TRY(result_at(apply(list, &desc->edits[i]), i));
    }
    const slc_compound_desc closed = close_list(list);
    SLC_TRY(slc_shape_create_compound(&closed, edited));
    shape_inherit(*edited, &compound->base);
    return result_ok();
}

static slc_result edit_compound(const slc_compound_edit_desc *desc, slc_shape **edited) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(edited);
    if (!desc->shape || (!desc->edits && desc->edit_count > 0)) {
        return result_null(desc->shape ? "edits" : "shape");
    }
    if (desc->shape->family != FAMILY_COMPOUND) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "shape", "is not a compound");
    }
    child_list list = {.next_id = desc->shape->sub_shape_count};
    SLC_TRY(slc_heap_init(&list.heap, &shape_unscaled(desc->shape)->heap.allocator));
    slc_shape *made = NULL;
    slc_result result = edit_list(&list, desc, &made);
    for (uint32_t i = 0; i < array_length(list.children); i++) {
        slc_shape_release(list.children[i].shape);
    }
    array_free(&list.heap, list.children);
    array_free(&list.heap, list.ids);
    return slc_failed(result) ? result : slc_shape_scale_like(desc->shape, made, edited);
}

slc_result slc_shape_edit_compound(const slc_compound_edit_desc *desc, slc_shape **edited) {
    RETURN_IN_STANDARD_MODE(edit_compound(desc, edited));
}
