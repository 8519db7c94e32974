/* Builds, shares and frees the pages of height fields. */
#include "geometry/triangles/field_pages.h"

/* Each page that is not in a host's bytes has its count of references just before it. */
#define COUNT_ROOM sizeof(refcount)

static refcount *references_of(const page_ranges *page) {
    return (refcount *)((char *)page - COUNT_ROOM);
}

static void *allocate_page(slc_heap *heap, size_t size) {
    refcount *references = slc_heap_allocate(heap, COUNT_ROOM + size);
    if (!references) {
        return NULL;
    }
    atomic_init(references, 1);
    return references + 1;
}

/* Every edit of a field has that field's allocator, so the last of them can free what they share.
 */
static void release_page(const page_ranges *page, uint32_t level, slc_heap *heap) {
    if (!refcount_release(references_of(page))) {
        return;
    }
    for (uint32_t child = 0; level > 0 && child < PAGE_CHILDREN; child++) {
        if (((const field_page *)page)->owns[child]) {
            release_page(page_child(page, child), level - 1, heap);
        }
    }
    const size_t size =
        level > 0 ? sizeof(field_page) : block_size(((const field_block *)page)->material_count);
    slc_heap_release(heap, references_of(page), COUNT_ROOM + size);
}

void slc_field_release_pages(const field_view *field, slc_heap *heap) {
    if (field->root) {
        release_page(&field->root->ranges, field->root_level, heap);
    }
}

void slc_page_set_ranges(page_ranges *ranges, const aabb children[PAGE_CHILDREN]) {
    *ranges = (page_ranges){.bounds = bounds_empty()};
    for (uint32_t child = 0; child < PAGE_CHILDREN; child++) {
        ranges->bounds = bounds_union(ranges->bounds, children[child]);
    }
    const float origin = ranges->bounds.min.y;
    if (origin == INFINITY) {
        return;
    }
    const uint8_t exponent = slc_grid_exponent(origin, ranges->bounds.max.y);
    ranges->step_exponent = exponent;
    uint8_t(*top)[NODE_WIDTH] = ranges->faces[TOP_NODE];
    memset(top[0], 0xFF, NODE_WIDTH);
    for (uint32_t child = 0; child < PAGE_CHILDREN; child++) {
        if (children[child].min.y == INFINITY) {
            continue;
        }
        const uint32_t group = child / NODE_WIDTH, lane = child % NODE_WIDTH;
        const uint8_t low = slc_grid_floor(origin, exponent, children[child].min.y);
        const uint8_t high = slc_grid_ceiling(origin, exponent, children[child].max.y);
        ranges->faces[group][0][lane] = low;
        ranges->faces[group][1][lane] = high;
        ranges->used[group] |= (uint8_t)(1u << lane);
        top[0][group] = (uint8_t)min_u32(top[0][group], low);
        top[1][group] = (uint8_t)max_u32(top[1][group], high);
        ranges->used[TOP_NODE] |= (uint8_t)(1u << group);
    }
}

/* ---- Building ---- */

typedef struct page_builder {
    const field_view *field;
    grid_rectangle changed;
    slc_heap *heap;
    block_source_fn *source;
    void *context;
} page_builder;

/* The cells of one child of the page whose first cell is (x, z). */
static grid_rectangle cells_of_child(uint32_t level, uint32_t x, uint32_t z, uint32_t child) {
    const uint32_t side = 1u << child_shift(level);
    x += child_x(child) * side;
    z += child_z(child) * side;
    return (grid_rectangle){x, z, x + side, z + side};
}

static bool rectangles_meet(grid_rectangle a, grid_rectangle b) {
    return a.x < b.end_x && b.x < a.end_x && a.z < b.end_z && b.z < a.end_z;
}

static slc_result add_block(const page_builder *builder, grid_rectangle cells, field_page *page,
                            uint32_t child) {
    const field_block *block;
    bool is_lasting = false;
    SLC_TRY(builder->source(cells.x, cells.z, &block, &is_lasting, builder->context));
    if (!is_lasting) {
        void *copy = allocate_page(builder->heap, block_size(block->material_count));
        if (!copy) {
            return result_out_of_memory();
        }
        block = memcpy(copy, block, block_size(block->material_count));
    }
    page->children[child] = &block->ranges;
    page->owns[child] = !is_lasting;
    return result_ok();
}

static field_page *new_page(slc_heap *heap) {
    field_page *page = allocate_page(heap, sizeof *page);
    if (page) {
        *page = (field_page){0};
    }
    return page;
}

/* After a failure the page holds what was made so far, for its owner to release. */
static slc_result fill_page(const page_builder *builder, field_page *page, const field_page *older,
                            uint32_t level, grid_rectangle area) {
    const grid_rectangle all = {0, 0, builder->field->cells_x, builder->field->cells_z};
    aabb bounds[PAGE_CHILDREN];
    for (uint32_t child = 0; child < PAGE_CHILDREN; child++) {
        const grid_rectangle cells = cells_of_child(level, area.x, area.z, child);
        bounds[child] = bounds_empty();
        if (!rectangles_meet(cells, all)) {
            continue;
        }
        if (older && !rectangles_meet(cells, builder->changed)) {
            page->children[child] = older->children[child];
            page->owns[child] = older->owns[child];
            if (page->owns[child]) {
                refcount_retain(references_of(page->children[child]));
            }
        } else if (level == 1) {
            SLC_TRY(add_block(builder, cells, page, child));
        } else {
            field_page *below = new_page(builder->heap);
            if (!below) {
                return result_out_of_memory();
            }
            page->children[child] = &below->ranges;
            page->owns[child] = true;
            SLC_TRY(fill_page(builder, below,
                              older ? (const field_page *)older->children[child] : NULL, level - 1,
                              cells));
        }
        bounds[child] = page->children[child]->bounds;
    }
    slc_page_set_ranges(&page->ranges, bounds);
    return result_ok();
}

slc_result slc_field_build_pages(field_view *field, const field_view *older, grid_rectangle changed,
                                 slc_heap *heap, block_source_fn *source, void *context) {
    field->root_level = 1;
    while (max_u32(field->cells_x, field->cells_z) > 1u << child_shift(field->root_level + 1)) {
        field->root_level++;
    }
    field->root = new_page(heap);
    if (!field->root) {
        return result_out_of_memory();
    }
    return fill_page(&(page_builder){field, changed, heap, source, context}, field->root,
                     older ? older->root : NULL, field->root_level, (grid_rectangle){0});
}

static void visit_page(const page_ranges *page, const page_ranges *older, uint32_t level,
                       grid_rectangle area, block_fn *visit, void *context) {
    if (level == 0) {
        visit((const field_block *)page, area.x, area.z, context);
        return;
    }
    for (uint32_t child = 0; child < PAGE_CHILDREN; child++) {
        const page_ranges *before = older ? page_child(older, child) : NULL;
        if (page_child(page, child) != before) {
            visit_page(page_child(page, child), before, level - 1,
                       cells_of_child(level, area.x, area.z, child), visit, context);
        }
    }
}

void slc_field_visit_blocks(const field_view *field, const field_view *older, block_fn *visit,
                            void *context) {
    visit_page(&field->root->ranges, older ? &older->root->ranges : NULL, field->root_level,
               (grid_rectangle){0}, visit, context);
}
