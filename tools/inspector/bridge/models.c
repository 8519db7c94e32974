/* Tessellates each shape once, and lets go of those that are no longer drawn. */
#include "models.h"

#include <cglm/affine.h>

/* A crowd is drawn with fewer segments to a circle. */
#define CROWD 4000u
#define FINE_SEGMENTS 32u
#define COARSE_SEGMENTS 12u

#define PLANE_HALF_SIZE 1e4f

/* Capsules share a model if their proportions agree to this many steps in each doubling. */
#define PROPORTION_STEPS 128.0f

/* A small model outlives its last use by this many frames, for scrubbing to find it again. */
#define KEPT_FRAMES 200u
#define LARGEST_KEPT 4096u

/* src/view/solids.ts unpacks this. */
typedef struct vertex {
    slc_vec3 position;
    uint32_t packed; /* nine bits for each axis of the normal, then the triangle's active edges */
} vertex;

/* Either a shape's own model, or one that is shared by proportions. It has no padding. */
typedef struct model_key {
    const slc_shape *shape;
    uint32_t type;
    int32_t proportion;
} model_key;

typedef struct kept_model {
    model_key key;
    slc_shape *shape; /* counted, so that no other shape takes its address */
    model place;
    uint32_t last_frame;
} kept_model;

typedef struct shelf {
    uint32_t key;
    uint32_t cell_count;
    uint32_t *vacant_cells; /* array */
} shelf;

static kept_model *kept; /* map */
static shelf *shelves;   /* map */
static uint32_t frame, segments;

static uint32_t pack_axis(float value) {
    return (uint32_t)lroundf(255 * value + 256);
}

static void add_triangle(const slc_triangle *triangle, void *context) {
    vertex **vertices = context;
    for (uint32_t i = 0; i < 3; i++) {
        const slc_vec3 normal = triangle->normals[i];
        const uint32_t packed = pack_axis(normal.x) | pack_axis(normal.y) << 9 |
                                pack_axis(normal.z) << 18 | triangle->active_edges << 27;
        arrput(*vertices, ((vertex){triangle->corners[i], packed}));
    }
}

/* Four sizes to each doubling, so a cell is less than a fifth empty. */
static uint32_t shelf_for(uint32_t triangles) {
    uint32_t step = 1;
    while (triangles > 8 * step) {
        step *= 2;
    }
    return triangles ? (triangles + step - 1) / step * step : 1;
}

static model take_cell(uint32_t triangles) {
    const uint32_t size = shelf_for(triangles);
    if (hmgeti(shelves, size) < 0) {
        hmputs(shelves, (shelf){.key = size});
    }
    shelf *own = hmgetp(shelves, size);
    return (model){size, arrlen(own->vacant_cells) ? arrpop(own->vacant_cells) : own->cell_count++};
}

/* Takes over the reference. */
static model add_model(model_key key, slc_shape *shape) {
    vertex *vertices = NULL;
    must(slc_shape_tessellate(shape, &(slc_tessellation_desc){.triangle = add_triangle,
                                                              .context = &vertices,
                                                              .segments = segments,
                                                              .plane_half_size = PLANE_HALF_SIZE}));
    const model place = take_cell(array_count(vertices) / 3);
    reply_open_record(NULL);
    reply_number("shelf", place.shelf);
    reply_number("cell", place.cell);
    reply_array("vertices", vertices);
    reply_close();
    arrfree(vertices);
    hmputs(kept, ((kept_model){key, shape, place, frame}));
    return place;
}

static const kept_model *find_model(model_key key) {
    kept_model *found = hmgetp_null(kept, key);
    if (found) {
        found->last_frame = frame;
    }
    return found;
}

/* With a radius, or a half size, of 1. */
static slc_shape *create_unit_shape(slc_shape_type type, float half_height) {
    slc_shape *shape;
    if (type == SLC_SHAPE_BOX) {
        must(slc_shape_create_box(&(slc_box_desc){.half_size = {1, 1, 1}}, &shape));
    } else if (type == SLC_SHAPE_SPHERE) {
        must(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 1}, &shape));
    } else if (type == SLC_SHAPE_CYLINDER) {
        must(
            slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 1, .half_height = 1}, &shape));
    } else if (type == SLC_SHAPE_CONE) {
        must(slc_shape_create_cone(&(slc_cone_desc){.radius = 1, .half_height = 1}, &shape));
    } else {
        must(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 1, .half_height = half_height},
                                      &shape));
    }
    return shape;
}

static model shared_model(model_key key, float half_height, vec3 scale, mat4 placement) {
    glm_scale(placement, scale);
    const kept_model *found = find_model(key);
    return found ? found->place
                 : add_model(key, create_unit_shape((slc_shape_type)key.type, half_height));
}

model model_of_box(slc_vec3 half_size, mat4 placement) {
    return shared_model((model_key){.type = SLC_SHAPE_BOX}, 0,
                        (vec3){half_size.x, half_size.y, half_size.z}, placement);
}

static model model_of_round(slc_shape_type type, float radius, float half_height, mat4 placement) {
    return shared_model((model_key){.type = type}, 0, (vec3){radius, half_height, radius},
                        placement);
}

model model_of_sphere(float radius, mat4 placement) {
    return model_of_round(SLC_SHAPE_SPHERE, radius, radius, placement);
}

/* Its radius and its whole length stay exact, and its caps are stretched by at most 0.3%. */
static model model_of_capsule(slc_capsule_desc capsule, mat4 placement) {
    const float reach = capsule.half_height + capsule.radius;
    const float steps = roundf(PROPORTION_STEPS * log2f(fminf(reach / capsule.radius, 1e6f)));
    const float unit_reach = exp2f(steps / PROPORTION_STEPS);
    return shared_model((model_key){.type = SLC_SHAPE_CAPSULE, .proportion = (int32_t)steps},
                        unit_reach - 1, (vec3){capsule.radius, reach / unit_reach, capsule.radius},
                        placement);
}

model model_of_shape(slc_shape *shape, const slc_shape_info *info, mat4 placement) {
    const slc_shape_type type = info->type;
    if (type == SLC_SHAPE_SPHERE) {
        return model_of_sphere(info->sphere.radius, placement);
    }
    if (type == SLC_SHAPE_CAPSULE) {
        return model_of_capsule(info->capsule, placement);
    }
    if (type == SLC_SHAPE_BOX && info->box.rounding == 0) {
        return model_of_box(info->box.half_size, placement);
    }
    if (type == SLC_SHAPE_CYLINDER && info->cylinder.rounding == 0) {
        return model_of_round(type, info->cylinder.radius, info->cylinder.half_height, placement);
    }
    if (type == SLC_SHAPE_CONE && info->cone.rounding == 0) {
        return model_of_round(type, info->cone.radius, info->cone.half_height, placement);
    }
    const kept_model *found = find_model((model_key){.shape = shape});
    if (found) {
        return found->place;
    }
    slc_shape_retain(shape);
    return add_model((model_key){.shape = shape}, shape);
}

void models_begin_frame(void) {
    if (frame++ == 0) {
        segments = array_count(session_bodies()) > CROWD ? COARSE_SEGMENTS : FINE_SEGMENTS;
    }
    reply_open_list("models");
}

void models_end_frame(void) {
    reply_close();
    /* A deletion moves the last entry into the gap, so this goes backwards. */
    for (ptrdiff_t i = hmlen(kept) - 1; i >= 0; i--) {
        const kept_model old = kept[i];
        if (frame - old.last_frame > (old.place.shelf > LARGEST_KEPT ? 0 : KEPT_FRAMES)) {
            shelf *own = hmgetp(shelves, old.place.shelf);
            arrput(own->vacant_cells, old.place.cell);
            (void)hmdel(kept, old.key);
            slc_shape_release(old.shape);
        }
    }
}
