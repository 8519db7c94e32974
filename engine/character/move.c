/* Makes a move: rides the last ground, leaves overlaps, and takes the strides. */
#include "base/trigonometry.h"
#include "base/validate.h"
#include "engine/character/mover.h"
#include "geometry/core/position_grid.h"
#include "geometry/core/precise.h"

/* In reaches of the shape. A stride is half a reach, so this bounds a move's cost. */
#define LONGEST_MOVE 4096.0f

/* ---- Checking ---- */

static float reach_of(const slc_shape *shape) {
    return v3_length(bounds_size(shape->local_bounds)) / 2;
}

static slc_result validate_setting(float value, const char *name) {
    return value == SLC_EXACTLY_ZERO ? result_ok() : slc_validate_size(value, name);
}

static slc_result validate_lists(const slc_character_desc *desc) {
    if (desc->hit_capacity && !desc->hits) {
        return result_null("hits");
    }
    if (desc->one_way_count && !desc->one_ways) {
        return result_null("one_ways");
    }
    for (uint32_t i = 0; i < desc->one_way_count; i++) {
        SLC_TRY(slc_validate_vector(desc->one_ways[i].direction, "one_ways"));
        if (!(fabsf(desc->one_ways[i].min_cosine) <= 1)) {
            return result_error(SLC_ERROR_OUT_OF_RANGE, "one_ways",
                                "has a cosine that is not within -1 to 1");
        }
    }
    return result_ok();
}

slc_result slc_character_validate(const slc_rules *rules, const slc_character_desc *desc) {
    if (!desc->shape) {
        return result_null("shape");
    }
    if (!shape_is_convex(desc->shape)) {
        return result_error(SLC_ERROR_UNSUPPORTED, "shape", "is not convex");
    }
    SLC_TRY(slc_validate_pose(&(slc_pose){desc->position, desc->rotation}));
    SLC_TRY(slc_validate_vector(desc->displacement, "displacement"));
    if (v3_length(desc->displacement) > LONGEST_MOVE * reach_of(desc->shape)) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "displacement",
                            "is more than 4,096 times half the diagonal of the shape's bounds");
    }
    SLC_TRY(slc_validate_vector(desc->up, "up"));
    SLC_TRY(validate_setting(desc->step_height, "step_height"));
    SLC_TRY(validate_setting(desc->max_slope, "max_slope"));
    if (desc->max_slope > 1.5708f) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "max_slope",
                            "is more than a right angle; it is in radians");
    }
    SLC_TRY(slc_validate_size(desc->skin, "skin"));
    if (desc->ground.id) {
        slc_result checked = slc_validate_pose(&desc->ground_pose);
        checked.argument = "ground_pose";
        SLC_TRY(checked);
    }
    SLC_TRY(validate_lists(desc));
    return desc->filter ? slc_query_validate_filter(rules, desc->filter) : result_ok();
}

/* ---- Setting up ---- */

static void take_shape(mover *m) {
    const slc_shape *shape = m->desc->shape;
    const transform frame = transform_of_rotation(m->desc->rotation);
    figure_shape *figure = &m->figure;
    figure->body = convex_from_shape(shape, &frame);
    figure->centre = convex_inner_point(&figure->body);
    figure->is_round = figure->body.kind <= CONVEX_SEGMENT && shape->radius > 0;
    const float half_height = copysignf(shape->half_size.y, v3_dot(frame.rotation.y, m->up));
    figure->half_axis = v3_scale(frame.rotation.y, figure->is_round ? half_height : 0);
    m->extent = slc_shape_rotated_bounds(shape, &frame);
    m->reach = reach_of(shape);
    m->sole = -figure_depth(figure, m->up);
}

static void take_limits(mover *m) {
    const slc_character_desc *desc = m->desc;
    const float height = figure_depth(&m->figure, v3_negate(m->up)) - m->sole;
    m->step_height = value_or_default(desc->step_height, height / 6);
    /* A slope of exactly the limit is ground, however it rounds. */
    const sine_cosine slope =
        sine_cosine_of(value_or_default(desc->max_slope, (float)(PI / 4)) + 1e-3);
    m->min_cosine = clamp_f(slope.cosine, 0.02f, 1 - 1e-5f);
    m->steepest = clamp_f(slope.sine / m->min_cosine, 0.1f, 4);
}

/* Field by field, since most of a mover is room for obstacles. */
static void mover_begin(mover *m, const slc_query_scope *scope, const slc_character_desc *desc,
                        uint32_t index, slc_character_result *result) {
    m->scope = scope;
    m->desc = desc;
    m->result = result;
    m->index = index;
    m->query = (slc_query){.kind = SLC_QUERY_SWEEP,
                           .filter = desc->filter,
                           .position = desc->position,
                           .direction = desc->displacement,
                           .length = v3_length(desc->displacement),
                           .shape = desc->shape,
                           .rotation = desc->rotation,
                           .skin = value_or_default(desc->skin, SLC_DEFAULT_CHARACTER_SKIN)};
    m->up = v3_is_zero(desc->up) ? v3(0, 1, 0) : unit_vector(desc->up);
    take_shape(m);
    take_limits(m);
    m->courtesy = min_f(m->query.length, m->reach / 4);
    m->is_fitting = false;
    m->ridden_slot = 0;
    m->start = m->origin = desc->position;
    m->at = v3_splat(0);
    m->stand.kind = FOOTING_NONE;
    *result = (slc_character_result){.turned.w = 1};
}

/* Moves the origin to the character, and gathers for a motion that walls may bend, with `above` and
 * `below` more along `up`. Whatever a wall leaves of a motion lies in the ball that it spans. */
static void begin_stride(mover *m, slc_vec3 way, float above, float below) {
    m->origin = position_add_on_grid(m->origin, m->at, m->reach);
    m->at = v3_splat(0);
    /* Far from the world's origin, a position's rounding needs more room than the host gave. */
    m->slop = max_f(m->query.skin / 32, position_rounding(m->origin) / 4 + 1e-6f * m->reach);
    m->skin = max_f(m->query.skin, 4 * m->slop);
    const aabb ball =
        bounds_around(v3_scale(way, 0.5f), v3_splat(v3_length(way) / 2 + 8 * m->slop));
    slc_mover_gather(m, bounds_union(bounds_translate(ball, v3_scale(m->up, above)),
                                     bounds_translate(ball, v3_scale(m->up, -below))));
}

static uint32_t strides_for(const mover *m, slc_vec3 way) {
    const float stride = m->reach / 2;
    return v3_length_squared(way) < stride * stride ? 1 : (uint32_t)(v3_length(way) / stride) + 1;
}

/* ---- Riding ---- */

static slc_pose pose_of(const slc_view *view, slc_body_ref ref) {
    return ref_shape(view, ref)
               ? *ref_pose(view, ref)
               : (slc_pose){.position = world_bounds_centre(slc_view_get_bounds(view, ref))};
}

/* The point of the ground that was under its feet takes it along, against all else. */
static void ride(mover *m) {
    const slc_character_desc *desc = m->desc;
    const slc_view *view = m->scope->view;
    slc_body_ref ref;
    if (!desc->was_grounded || !desc->ground.id ||
        slc_failed(slc_view_find(view, desc->ground, "ground", &ref)) ||
        flags_motion(ref_flags(view, ref)) == SLC_MOTION_STATIC) {
        return;
    }
    const slc_pose before = desc->ground_pose, now = pose_of(view, ref);
    const slc_vec3 foot = v3_add_scaled(
        v3_add(position_offset(before.position, desc->position), mover_level(m, m->figure.centre)),
        m->up, m->sole - m->query.skin);
    slc_vec3 way = position_offset(before.position, now.position);
    if (memcmp(&before.rotation, &now.rotation, sizeof now.rotation) != 0) {
        const slc_quat old = before.rotation;
        m->result->turned = quat_multiply(now.rotation, (slc_quat){-old.x, -old.y, -old.z, old.w});
        const basis turn = basis_from_quat(m->result->turned);
        way = v3_add(way, v3_sub(basis_rotate(&turn, foot), foot));
    }
    /* Ground that has leapt farther than any move leaves it behind. */
    if (v3_is_zero(way) || v3_length(way) > LONGEST_MOVE * m->reach) {
        return;
    }
    m->ridden_slot = ref.slot;
    m->one_way_depth = m->query.skin;
    const uint32_t count = strides_for(m, way);
    const slc_vec3 stride = v3_scale(way, 1 / (float)count);
    for (uint32_t i = 0; i < count && (i == 0 || !v3_is_zero(m->at)); i++) {
        begin_stride(m, stride, 0, 0);
        slc_mover_slide(m, stride);
    }
    m->ridden_slot = 0;
    m->start = position_add_on_grid(m->origin, m->at, m->reach);
    m->result->carried = position_offset(desc->position, m->start);
}

/* ---- Striding ---- */

static void find_footing(mover *m, slc_vec3 heading) {
    const slc_vec3 start = m->at;
    slc_mover_settle(m, m->step_height + m->skin, heading, false);
    if (!m->stand.kind) {
        m->at = start;
    }
}

static void take_stride(mover *m, slc_vec3 level, float rise, bool was_grounded) {
    m->stand.kind = FOOTING_NONE;
    if (rise > 0) {
        slc_mover_rise(m, m->result->hit_ceiling ? 0 : rise);
    } else if (was_grounded) {
        find_footing(m, level);
    }
    const float height = mover_height_of(m, m->at);
    if (!v3_is_zero(level)) {
        slc_mover_walk(m, level);
    }
    /* A jump ends early only where the ground has risen faster. */
    if (!m->stand.kind && (rise <= 0 || mover_height_of(m, m->at) > height + m->slop)) {
        slc_mover_settle(m, max_f(-rise, 0), v3_splat(0), true);
    }
}

static void take_strides(mover *m) {
    const slc_vec3 displacement = m->desc->displacement;
    const uint32_t count = strides_for(m, displacement);
    const slc_vec3 stride = v3_scale(displacement, 1 / (float)count);
    /* With an `up` off the axes, rounding leaves a little of each part in the other. */
    const float dust = 1e-5f * v3_length(stride);
    slc_vec3 level = mover_level(m, stride);
    level = v3_length(level) > dust ? mover_level(m, level) : v3_splat(0);
    float rise = v3_dot(stride, m->up);
    rise = fabsf(rise) > dust ? rise : 0;
    const float length = v3_length(level);
    m->one_way_depth = m->query.skin + (rise > 0 ? 0 : m->step_height);

    bool grounded = m->desc->was_grounded;
    for (uint32_t i = 0; i < count && (i == 0 || !v3_is_zero(m->at)); i++) {
        if (grounded && rise <= 0) {
            const float step = length > 0 ? m->step_height + m->reach / 8 : 0;
            begin_stride(m, level, step, length * m->steepest / 2);
        } else {
            begin_stride(m, level, max_f(rise, 0), max_f(-rise, 0));
        }
        if (i == 0) {
            slc_mover_recover(m);
        }
        take_stride(m, level, rise, grounded);
        grounded = m->stand.kind;
    }
    /* What it grazed would otherwise push it in the next move, even one with no displacement. */
    if (!v3_is_zero(m->at) && !m->result->crushed) {
        slc_mover_restore_skin(m);
    }
}

static void write_result(const mover *m) {
    slc_character_result *result = m->result;
    result->position = position_add_on_grid(m->origin, m->at, m->reach);
    if (m->stand.kind) {
        const slc_hit ground = slc_mover_describe(m, &m->stand.on);
        result->grounded = true;
        result->sliding = false;
        result->ground = ground.body;
        result->ground_user_data = ground.user_data;
        result->ground_pose = pose_of(m->scope->view, m->stand.on.ref);
        result->ground_position = ground.position;
        result->ground_normal = ground.face_normal;
        result->ground_sub_shape = ground.sub_shape;
        result->ground_triangle = ground.triangle;
        result->ground_material = ground.material;
    }
}

void slc_character_run(const slc_query_scope *scope, const slc_character_desc *desc, uint32_t index,
                       slc_character_result *result) {
    mover m;
    mover_begin(&m, scope, desc, index, result);
    ride(&m);
    take_strides(&m);
    write_result(&m);
}

bool slc_character_test_fit(const slc_query_scope *scope, const slc_character_desc *desc) {
    mover m;
    slc_character_result unused;
    mover_begin(&m, scope, desc, 0, &unused);
    m.is_fitting = true;
    begin_stride(&m, v3_splat(0), 0, 0);
    contact deepest;
    return !slc_mover_find_deepest(&m, -m.skin - m.slop, &deepest);
}
