/* Barber, Dobkin and Huhdanpaa's Quickhull. The one question that it asks, which side of a plane a
 * point is on, is answered in integers. So no input can make its answers contradict each other. */
#include "geometry/primitives/quickhull.h"

#define NONE SLC_NO_INDEX

typedef struct grid_plane {
    int64_t normal[3];
    const grid_point *through;
} grid_plane;

static grid_plane plane_through(const quickhull *hull, const uint32_t corners[3]) {
    const grid_point *a = &hull->points[corners[0]];
    const grid_point *b = &hull->points[corners[1]], *c = &hull->points[corners[2]];
    int64_t ux = b->x - a->x, uy = b->y - a->y, uz = b->z - a->z;
    int64_t vx = c->x - a->x, vy = c->y - a->y, vz = c->z - a->z;
    return (grid_plane){{uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx}, a};
}

d3 slc_quickhull_area(const quickhull *hull, const hull_triangle *triangle) {
    grid_plane plane = plane_through(hull, triangle->corners);
    return (d3){(double)plane.normal[0], (double)plane.normal[1], (double)plane.normal[2]};
}

/* In proportion to the height above the plane, and of exactly its sign. The sum needs 90 bits, so
 * it is kept as two digits. */
static double lift(const grid_plane *plane, const grid_point *point) {
    const int64_t base = (int64_t)1 << 30;
    const int64_t offset[3] = {point->x - plane->through->x, point->y - plane->through->y,
                               point->z - plane->through->z};
    int64_t high = 0, low = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        high += plane->normal[axis] / base * offset[axis];
        low += plane->normal[axis] % base * offset[axis];
    }
    high += low / base;
    return (double)high * (double)base + (double)(low % base);
}

static uint32_t add_triangle(quickhull *hull, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t index = hull->first_free;
    if (index == NONE) {
        index = hull->triangle_count++;
    } else {
        hull->first_free = hull->triangles[index].neighbours[0];
    }
    hull->triangles[index] = (hull_triangle){.corners = {a, b, c}, .first_outside = NONE};
    return index;
}

/* Moves the points of a list that are above a new triangle to it, with the highest at the front. */
static void claim_points(quickhull *hull, hull_triangle *triangle, uint32_t *list) {
    grid_plane plane = plane_through(hull, triangle->corners);
    double highest = 0;
    while (*list != NONE) {
        uint32_t index = *list;
        grid_point *point = &hull->points[index];
        double height = lift(&plane, point);
        if (height <= 0) {
            list = &point->next_outside;
            continue;
        }
        *list = point->next_outside;
        uint32_t *place = height > highest ? &triangle->first_outside
                                           : &hull->points[triangle->first_outside].next_outside;
        point->next_outside = *place;
        *place = index;
        highest = max_d(height, highest);
    }
    if (hull->max_corners) {
        triangle->height =
            (float)(highest / sqrt(d3_length_squared(slc_quickhull_area(hull, triangle))));
    }
}

/* Marks and queues every triangle that `apex` is above. They are connected. */
static uint32_t remove_visible(quickhull *hull, uint32_t start, const grid_point *apex) {
    uint32_t count = 1;
    hull->queue[0] = start;
    hull->triangles[start].removed = true;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t edge = 0; edge < 3; edge++) {
            uint32_t index = hull->triangles[hull->queue[i]].neighbours[edge];
            hull_triangle *neighbour = &hull->triangles[index];
            grid_plane plane = plane_through(hull, neighbour->corners);
            if (!neighbour->removed && lift(&plane, apex) > 0) {
                neighbour->removed = true;
                hull->queue[count++] = index;
            }
        }
    }
    return count;
}

/* Joins the apex to each edge of the hole, and returns one of the new triangles. */
static uint32_t build_fan(quickhull *hull, uint32_t removed_count, uint32_t apex) {
    uint32_t newest = NONE;
    for (uint32_t i = 0; i < removed_count; i++) {
        const hull_triangle *old = &hull->triangles[hull->queue[i]];
        for (uint32_t edge = 0; edge < 3; edge++) {
            hull_triangle *kept = &hull->triangles[old->neighbours[edge]];
            if (kept->removed) {
                continue;
            }
            uint32_t from = old->corners[edge], to = old->corners[(edge + 1) % 3];
            newest = add_triangle(hull, from, to, apex);
            hull->triangles[newest].neighbours[0] = old->neighbours[edge];
            kept->neighbours[(kept->corners[1] == to) + 2 * (kept->corners[2] == to)] = newest;
            hull->points[from].fan = newest;
        }
    }
    return newest;
}

/* Frees the removed triangles, and returns one list of the points that waited at them. */
static uint32_t collect_orphans(quickhull *hull, uint32_t removed_count) {
    uint32_t orphans = NONE;
    for (uint32_t i = 0; i < removed_count; i++) {
        hull_triangle *old = &hull->triangles[hull->queue[i]];
        while (old->first_outside != NONE) {
            uint32_t index = old->first_outside;
            old->first_outside = hull->points[index].next_outside;
            hull->points[index].next_outside = orphans;
            orphans = index;
        }
        old->neighbours[0] = hull->first_free;
        hull->first_free = hull->queue[i];
    }
    return orphans;
}

static void add_highest_point(quickhull *hull, uint32_t triangle) {
    uint32_t apex = hull->triangles[triangle].first_outside;
    uint32_t removed_count = remove_visible(hull, triangle, &hull->points[apex]);
    uint32_t first = build_fan(hull, removed_count, apex), current = first;
    uint32_t orphans = collect_orphans(hull, removed_count);
    do {
        hull_triangle *blade = &hull->triangles[current];
        uint32_t next = hull->points[blade->corners[1]].fan;
        blade->neighbours[1] = next;
        hull->triangles[next].neighbours[2] = current;
        claim_points(hull, blade, &orphans);
        current = next;
    } while (current != first);
}

static void start_tetrahedron(quickhull *hull, const uint32_t first[4]) {
    static const uint8_t corners[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint8_t neighbours[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    grid_plane base = plane_through(hull, first);
    bool inverted = lift(&base, &hull->points[first[3]]) > 0;
    const uint32_t order[4] = {first[inverted], first[!inverted], first[2], first[3]};
    for (uint32_t i = 0; i < hull->point_count; i++) {
        hull->points[i].next_outside = i + 1 < hull->point_count ? i + 1 : NONE;
    }
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < 4; i++) {
        add_triangle(hull, order[corners[i][0]], order[corners[i][1]], order[corners[i][2]]);
        for (uint32_t edge = 0; edge < 3; edge++) {
            hull->triangles[i].neighbours[edge] = neighbours[i][edge];
        }
        claim_points(hull, &hull->triangles[i], &waiting);
    }
}

/* A closed surface of triangles has two for each corner, less four. */
static void grow_to_limit(quickhull *hull) {
    for (;;) {
        uint32_t live = 0, best = NONE;
        for (uint32_t i = 0; i < hull->triangle_count; i++) {
            const hull_triangle *triangle = &hull->triangles[i];
            live += !triangle->removed;
            if (triangle->first_outside != NONE &&
                (best == NONE || triangle->height > hull->triangles[best].height)) {
                best = i;
            }
        }
        if (best == NONE || live / 2 + 2 >= hull->max_corners) {
            return;
        }
        add_highest_point(hull, best);
    }
}

void slc_quickhull(quickhull *hull, const uint32_t first[4]) {
    hull->triangle_count = 0;
    hull->first_free = NONE;
    start_tetrahedron(hull, first);
    if (hull->max_corners) {
        grow_to_limit(hull);
        return;
    }
    /* Sweeping all triangles in turn grows the hull evenly, which keeps the fans small. */
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < hull->triangle_count; i++) {
            if (hull->triangles[i].first_outside != NONE) {
                add_highest_point(hull, i);
                grew = true;
            }
        }
    }
}
