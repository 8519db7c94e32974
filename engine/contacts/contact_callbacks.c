/* Registers the host's callbacks, and calls them. */
#include "engine/contacts/contact_worker.h"

void slc_contacts_set_callbacks(slc_contact_stage *stage, const slc_callbacks_desc *callbacks) {
    bool listens =
        callbacks->validate || callbacks->added || callbacks->persisted || callbacks->removed;
    stage->callbacks = *callbacks;
    stage->registered = (callbacks->pair_hook ? SLC_BODY_WANTS_PAIR_HOOK : 0u) |
                        (callbacks->shape_filter ? SLC_BODY_WANTS_SHAPE_FILTER : 0u) |
                        (listens ? SLC_BODY_WANTS_LISTENER : 0u);
}

uint32_t slc_contacts_registered_callbacks(const slc_contact_stage *stage) {
    return stage->registered;
}

static void prepare_call(callback_args *args, const contact_worker *worker, slc_pair bodies,
                         slc_response response) {
    args->world = (slc_world){worker->stage->inputs.world->engine, slot_key(bodies.a, bodies.b)};
    args->call = (slc_contact_call){.world = &args->world,
                                    .a = &args->a,
                                    .b = &args->b,
                                    .response = response,
                                    .task = worker->task_index};
}

static slc_contact_side side_of(const world_version *version, slc_body body,
                                const slc_shape_part *part) {
    uint32_t slot = slc_body_get_slot(body);
    uint32_t flags = version_flags(version)[slot];
    return (slc_contact_side){.body = body,
                              .user_data = version_user_data(version)[slot],
                              .sub_shape = part->sub_shape,
                              .flags = flags & BODY_PUBLIC_FLAGS,
                              .layer = version_layers(version)[slot],
                              .motion = flags_motion(flags),
                              .pose = version_placements(version)[slot].pose,
                              .shape = part->shape,
                              .shape_pose = part->pose,
                              .words = part->words};
}

void slc_callback_prepare(callback_args *args, const contact_worker *worker, const open_pair *pair,
                          const part_pair *parts) {
    prepare_call(args, worker, pair->bodies,
                 has_sensor_child(parts) ? SLC_RESPONSE_TOUCH : pair->response);
    args->a = side_of(worker->version, pair->bodies.a, &parts->a);
    args->b = side_of(worker->version, pair->bodies.b, &parts->b);
}

void slc_callback_removed(const contact_worker *worker, slc_pair bodies,
                          const listener_state *link) {
    const slc_callbacks_desc *callbacks = &worker->stage->callbacks;
    if (!link->added || !callbacks->removed) {
        return;
    }
    slc_end_event end = slc_step_describe_end(worker->stage->inputs.step, bodies);
    callback_args args;
    prepare_call(&args, worker, bodies, SLC_RESPONSE_IGNORE);
    args.a = (slc_contact_side){.body = end.a,
                                .user_data = end.user_data_a,
                                .sub_shape = (uint32_t)(link->sub_shapes >> 32)};
    args.b = (slc_contact_side){
        .body = end.b, .user_data = end.user_data_b, .sub_shape = (uint32_t)link->sub_shapes};
    callbacks->removed(&args.call, callbacks->context);
}

static bool validates(const slc_callbacks_desc *callbacks, pair_listener *listener) {
    if (callbacks->validate && listener->standing != SLC_VALIDATE_ACCEPT_ALL &&
        listener->standing != SLC_VALIDATE_REJECT_ALL) {
        listener->standing = callbacks->validate(&listener->args.call, callbacks->context);
    }
    return listener->standing != SLC_VALIDATE_REJECT &&
           listener->standing != SLC_VALIDATE_REJECT_ALL;
}

/* Takes only the edits that a listener may make, so that it cannot damage the cache. */
static void take_edits(slc_manifold *manifold, const slc_manifold *edited) {
    manifold->point_count = (uint16_t)min_u32(manifold->point_count, edited->point_count);
    manifold->normal = edited->normal;
    manifold->response = lower_response(manifold->response, edited->response);
    manifold->friction = edited->friction;
    manifold->restitution = edited->restitution;
    manifold->surface_velocity = edited->surface_velocity;
    manifold->value = edited->value;
    manifold->flags = manifold_flags(manifold);
}

bool slc_callback_listen(const contact_worker *worker, open_pair *pair, pair_listener *listener,
                         slc_manifold *manifold) {
    const slc_callbacks_desc *callbacks = &worker->stage->callbacks;
    manifold->value = listener->link.value;
    slc_manifold shown = *manifold;
    listener->args.call.manifold = &shown;
    bool valid = validates(callbacks, listener);
    void (*notify)(const slc_contact_call *, void *) =
        listener->link.added ? callbacks->persisted : callbacks->added;
    shown = *manifold;
    if (valid && notify) {
        notify(&listener->args.call, callbacks->context);
    }
    listener->args.call.manifold = NULL;

    slc_response before = manifold->response;
    take_edits(manifold, &shown);
    listener->link.value = manifold->value;
    listener->link.added |= valid;
    listener->accepted |= valid;
    if (!valid || manifold->point_count == 0 || manifold->response == SLC_RESPONSE_IGNORE) {
        pair->causes |= valid ? CAUSE_LISTENER : CAUSE_VALIDATE;
        pair->flags |= PAIR_FILTERED;
        return false;
    }
    pair->causes |= manifold->response < before ? CAUSE_TOUCH_LISTENER : 0u;
    return true;
}
