/* Turns the bodies into instances of models, in one batch for each shelf. */
#include "models.h"
#include "scene.h"

#include <cglm/affine.h>
#include <cglm/quat.h>

/* src/view/solids.ts has the same layout and bits. */
typedef struct instance {
    float rows[3][4];
    uint32_t cell;
    uint32_t slot; /* zero for the probe */
    uint32_t look; /* the layer's colour, then LOOK_* */
    uint32_t cost;
} instance;

enum {
    LOOK_MOTION_SHIFT = 10,
    LOOK_GHOST = 1 << 12,   /* it is seen through: a sensor, a disabled body or the probe */
    LOOK_SURFACE = 1 << 13, /* a mesh or a height field */
    LOOK_PLANE = 1 << 14,
    LOOK_TWO_SIDED = 1 << 15
};

typedef struct batch {
    uint32_t key; /* twice the shelf, plus one for ghosts */
    instance *instances;
} batch;

static batch *batches;  /* map */
static uint32_t *costs; /* array, by slot */

static void add_instance(model shown, mat4 placement, instance made) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            made.rows[row][column] = placement[column][row];
        }
    }
    made.cell = shown.cell;
    const uint32_t key = 2 * shown.shelf + (made.look & LOOK_GHOST ? 1 : 0);
    if (hmgeti(batches, key) < 0) {
        hmputs(batches, (batch){.key = key});
    }
    batch *own = hmgetp(batches, key);
    arrput(own->instances, made);
}

static void place(double x, double y, double z, slc_quat rotation, mat4 placement) {
    versor turn = {rotation.x, rotation.y, rotation.z, rotation.w};
    glm_quat_normalize(turn); /* all zeros give none, as in the library */
    glm_quat_mat4(turn, placement);
    glm_vec3_copy((vec3){(float)x, (float)y, (float)z}, placement[3]);
}

static uint32_t look_of_shape(const slc_shape_info *info) {
    if (info->type == SLC_SHAPE_MESH) {
        return LOOK_SURFACE | (info->mesh.two_sided ? LOOK_TWO_SIDED : 0u);
    }
    if (info->type == SLC_SHAPE_HEIGHT_FIELD) {
        return LOOK_SURFACE;
    }
    return info->type == SLC_SHAPE_PLANE ? LOOK_PLANE : 0u;
}

/* Uses up `placement`. */
static void add_shape(slc_shape *shape, mat4 placement, instance made) {
    slc_shape_info info;
    must(slc_shape_get_info(shape, &info));
    if (info.type == SLC_SHAPE_SCALED) {
        glm_scale(placement, (vec3){info.scaled.scale.x, info.scaled.scale.y, info.scaled.scale.z});
        add_shape(info.scaled.shape, placement, made);
    } else if (info.type == SLC_SHAPE_COMPOUND) {
        for (uint32_t i = 0; i < info.compound.child_count; i++) {
            const slc_compound_child *child = &info.compound.children[i];
            instance inner = made;
            inner.look |= child->flags & SLC_CHILD_SENSOR ? LOOK_GHOST : 0u;
            mat4 own;
            place(child->position.x, child->position.y, child->position.z, child->rotation, own);
            glm_mat4_mul(placement, own, own);
            if (!(child->flags & SLC_CHILD_DISABLED)) {
                add_shape(child->shape, own, inner);
            }
        }
    } else {
        made.look |= look_of_shape(&info);
        add_instance(model_of_shape(shape, &info, placement), placement, made);
    }
}

static slc_vec3 half_size_of(slc_bounds box) {
    return (slc_vec3){(float)(box.max.x - box.min.x) / 2, (float)(box.max.y - box.min.y) / 2,
                      (float)(box.max.z - box.min.z) / 2};
}

static void add_body(const slc_body_desc *desc) {
    const bool is_ghost = desc->flags & (SLC_BODY_SENSOR | SLC_BODY_DISABLED);
    const instance made = {.slot = desc->slot,
                           .look = layer_colour(desc->layer) |
                                   (uint32_t)desc->motion << LOOK_MOTION_SHIFT |
                                   (is_ghost ? LOOK_GHOST : 0u),
                           .cost = costs[desc->slot]};
    const slc_bounds box = desc->bounds;
    mat4 placement;
    if (desc->shape) {
        place(desc->position.x, desc->position.y, desc->position.z, desc->rotation, placement);
        add_shape(desc->shape, placement, made);
    } else {
        place((box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2, (box.min.z + box.max.z) / 2,
              (slc_quat){0}, placement);
        add_instance(model_of_box(half_size_of(box), placement), placement, made);
    }
}

static void add_probe_at(const slc_query *query, slc_position at) {
    const instance made = {.look = LOOK_GHOST};
    const bool turns = query->shape || query->kind == SLC_QUERY_BOUNDS_ORIENTED_BOX;
    mat4 placement;
    place(at.x, at.y, at.z, turns ? query->rotation : (slc_quat){0}, placement);
    if (query->shape) {
        add_shape((slc_shape *)query->shape, placement, made);
    } else if (query->kind == SLC_QUERY_BOUNDS_SPHERE) {
        add_instance(model_of_sphere(query->radius, placement), placement, made);
    } else if (query->kind == SLC_QUERY_BOUNDS_ORIENTED_BOX) {
        add_instance(model_of_box(query->half_size, placement), placement, made);
    } else if (query->kind == SLC_QUERY_BOUNDS_BOX || query->kind == SLC_QUERY_BOUNDS_SWEPT_BOX) {
        add_instance(model_of_box(half_size_of(query->bounds), placement), placement, made);
    }
}

static void add_probe(void) {
    float distance;
    const slc_query *query = probe_query(&distance);
    if (query) {
        add_probe_at(query, query_start(query));
    }
    if (query && query_is_cast(query)) {
        add_probe_at(query, query_advance(query, distance));
    }
}

static void charge(slc_body a, slc_body b, uint32_t cost) {
    costs[slc_body_get_slot(a)] += cost;
    costs[slc_body_get_slot(b)] += cost;
}

/* A body's cost is what the step had to produce for it: one for each of its bounds pairs, and one
 * for each contact point that was not simply carried over. */
static void count_costs(const slc_body *bodies) {
    const uint32_t slots = arrlen(bodies) ? slc_body_get_slot(arrlast(bodies)) + 1 : 1;
    arrsetlen(costs, slots);
    memset(costs, 0, slots * sizeof *costs);
    const slc_pair_list pairs = slc_world_get_pairs(session_world());
    for (uint32_t i = 0; i < pairs.count; i++) {
        charge(pairs.items[i].a, pairs.items[i].b, 1);
    }
    const slc_contact_list contacts = slc_world_get_contacts(session_world());
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        for (uint32_t m = 0;
             m < contact->manifold_count && !(contact->flags & SLC_CONTACT_UNCHANGED); m++) {
            charge(contact->a, contact->b, contact->manifolds[m].point_count);
        }
    }
}

/* A plane has no end to frame. */
static void include_body(slc_bounds *all, const slc_body_desc *desc) {
    const slc_bounds box = desc->bounds;
    const slc_vec3 half_size = half_size_of(box);
    if (fmaxf(half_size.x, half_size.y) < SLC_MAX_COORDINATE / 4) {
        all->min = (slc_position){fminf(all->min.x, box.min.x), fminf(all->min.y, box.min.y),
                                  fminf(all->min.z, box.min.z)};
        all->max = (slc_position){fmaxf(all->max.x, box.max.x), fmaxf(all->max.y, box.max.y),
                                  fmaxf(all->max.z, box.max.z)};
    }
}

static void reply_batches(void) {
    reply_open_list("batches");
    for (uint32_t i = 0; i < hmlenu(batches); i++) {
        if (arrlen(batches[i].instances)) {
            const uint32_t shelf = batches[i].key / 2;
            reply_open_record(NULL);
            reply_number("shelf", shelf);
            reply_flag("isGhost", batches[i].key % 2);
            reply_array("instances", batches[i].instances);
            reply_close();
            array_empty(batches[i].instances);
        }
    }
    reply_close();
}

void reply_solids(void) {
    const slc_body *bodies = session_bodies();
    const slc_bounds nothing = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    slc_bounds fixed = nothing, moving = nothing;
    count_costs(bodies);
    models_begin_frame();
    for (uint32_t i = 0; i < array_count(bodies); i++) {
        slc_body_desc desc;
        must(slc_body_get(session_world(), bodies[i], &desc));
        if (is_layer_shown(desc.layer)) {
            add_body(&desc);
            include_body(desc.motion == SLC_MOTION_STATIC ? &fixed : &moving, &desc);
        }
    }
    add_probe();
    models_end_frame();
    reply_batches();
    reply_bounds("staticBounds", fixed);
    reply_bounds("movingBounds", moving);
}
