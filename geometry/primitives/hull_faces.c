/* The largest triangle left gathers its neighbours that lie in its plane. The face is the flat hull
 * of their corners, so it is convex whatever shape they made. */
#include "geometry/primitives/hull_faces.h"

#include <string.h>

static bool comes_before(const sorted_item *a, const sorted_item *b) {
    return a->x < b->x || (a->x == b->x && a->y < b->y);
}

static void sift_down(sorted_item *items, uint32_t count, uint32_t at, sorted_item item) {
    for (uint32_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_before(&items[child], &items[child + 1]);
        if (!comes_before(&item, &items[child])) {
            break;
        }
        items[at] = items[child];
    }
    items[at] = item;
}

/* qsort may allocate, and orders ties differently from one C library to the next. */
static void heap_sort(sorted_item *items, uint32_t count) {
    for (uint32_t at = count / 2; at-- > 0;) {
        sift_down(items, count, at, items[at]);
    }
    while (count-- > 1) {
        sorted_item last = items[count];
        items[count] = items[0];
        sift_down(items, count, 0, last);
    }
}

static bool lies_in_plane(const quickhull *hull, const hull_triangle *triangle, d3 normal,
                          double offset, double tolerance) {
    for (uint32_t i = 0; i < 3; i++) {
        if (offset - d3_dot(grid_position(&hull->points[triangle->corners[i]]), normal) >
            tolerance) {
            return false;
        }
    }
    return d3_dot(slc_quickhull_area(hull, triangle), normal) > 0;
}

/* Removes and queues the triangles of the seed's face. Returns how many. */
static uint32_t gather(quickhull *hull, uint32_t seed, double tolerance, d3 *area) {
    hull_triangle *first = &hull->triangles[seed];
    d3 normal = d3_unit(slc_quickhull_area(hull, first));
    double offset = d3_dot(grid_position(&hull->points[first->corners[0]]), normal);
    uint32_t count = 1;
    hull->queue[0] = seed;
    first->removed = true;
    *area = (d3){0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        const hull_triangle *member = &hull->triangles[hull->queue[i]];
        *area = d3_add(*area, slc_quickhull_area(hull, member));
        for (uint32_t edge = 0; edge < 3; edge++) {
            hull_triangle *next = &hull->triangles[member->neighbours[edge]];
            if (!next->removed && lies_in_plane(hull, next, normal, offset, tolerance)) {
                next->removed = true;
                hull->queue[count++] = member->neighbours[edge];
            }
        }
    }
    return count;
}

/* Lists each corner of the queued triangles once, as seen along the normal. */
static uint32_t flatten(const quickhull *hull, uint32_t triangle_count, d3 normal,
                        hull_faces *faces) {
    d3 u = d3_perpendicular(normal), v = d3_cross(normal, u);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * triangle_count; i++) {
        uint32_t index = hull->triangles[hull->queue[i / 3]].corners[i % 3];
        if (faces->seen_with[index] != hull->queue[0]) {
            faces->seen_with[index] = hull->queue[0];
            d3 point = grid_position(&hull->points[index]);
            faces->flat[count++] = (sorted_item){d3_dot(point, u), d3_dot(point, v), index};
        }
    }
    return count;
}

/* Positive if `point` is to the left of the way from `from` to `to`. */
static double turn(const sorted_item *from, const sorted_item *to, const sorted_item *point) {
    return (to->x - from->x) * (point->y - from->y) - (to->y - from->y) * (point->x - from->x);
}

static double squared_apart(const sorted_item *a, const sorted_item *b) {
    return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

/* Andrew's monotone chain. Each point is offered to one half only, so none can come twice. */
static uint32_t flat_hull(sorted_item *points, uint32_t count, sorted_item *ring) {
    heap_sort(points, count);
    uint32_t size = 1, last = count - 1;
    ring[0] = points[0];
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t fixed = size;
        for (uint32_t step = 1; step <= last; step++) {
            const sorted_item *next = &points[half ? last - step : step];
            if (step < last && (turn(&points[0], &points[last], next) > 0) != half) {
                continue;
            }
            while (size > fixed && turn(&ring[size - 2], &ring[size - 1], next) <= 0) {
                size--;
            }
            ring[size++] = *next;
        }
    }
    return size - 1;
}

static bool is_straight(const sorted_item *ring, uint32_t size, uint32_t from, uint32_t to,
                        double tolerance) {
    const sorted_item *start = &ring[from % size], *end = &ring[to % size];
    double squared = squared_apart(start, end), limit = tolerance * sqrt(squared);
    for (uint32_t i = from + 1; i < to; i++) {
        const sorted_item *point = &ring[i % size];
        if (-turn(start, end, point) > limit || squared_apart(start, point) > squared) {
            return false;
        }
    }
    return true;
}

/* Writes the ring without the corners that lie along its sides, starting at one that is sure to be
 * real. Fewer than three are left of a sliver. */
static uint32_t write_corners(const sorted_item *ring, uint32_t size, double tolerance,
                              uint32_t *corners) {
    uint32_t first = 0, count = 0;
    for (uint32_t i = 1; i < size; i++) {
        first = squared_apart(ring, &ring[i]) > squared_apart(ring, &ring[first]) ? i : first;
    }
    for (uint32_t from = first, to = first + 1; from < first + size; from = to++) {
        corners[count++] = ring[from % size].index;
        while (to < first + size && is_straight(ring, size, from, to + 1, tolerance)) {
            to++;
        }
    }
    return count;
}

void slc_hull_merge_faces(quickhull *hull, double tolerance, hull_faces *faces) {
    uint32_t live = 0;
    for (uint32_t i = 0; i < hull->triangle_count; i++) {
        if (!hull->triangles[i].removed) {
            double squared = d3_length_squared(slc_quickhull_area(hull, &hull->triangles[i]));
            faces->by_area[live++] = (sorted_item){-squared, 0, i};
        }
    }
    heap_sort(faces->by_area, live);
    memset(faces->seen_with, 0xFF, hull->point_count * sizeof *faces->seen_with);
    faces->count = 0;
    faces->starts[0] = 0;
    for (uint32_t rank = 0; rank < live; rank++) {
        uint32_t seed = faces->by_area[rank].index;
        if (hull->triangles[seed].removed) {
            continue;
        }
        d3 area;
        uint32_t members = gather(hull, seed, tolerance, &area);
        d3 normal = d3_unit(area);
        uint32_t size = flat_hull(faces->flat, flatten(hull, members, normal, faces), faces->ring);
        uint32_t *corners = faces->corners + faces->starts[faces->count];
        uint32_t count = write_corners(faces->ring, size, tolerance, corners);
        if (count >= 3) {
            faces->normals[faces->count] = d3_round(normal);
            faces->starts[faces->count + 1] = faces->starts[faces->count] + count;
            faces->count++;
        }
    }
}

void slc_hull_weld_corners(const quickhull *hull, double distance, hull_faces *faces,
                           bool *is_corner) {
    /* A unit direction along which the corners of no regular shape line up. */
    const d3 skew = d3_unit((d3){0.5377, 0.3188, 0.7806});
    sorted_item *corners = faces->flat;
    uint32_t count = 0;
    for (uint32_t i = 0; i < hull->point_count; i++) {
        if (is_corner[i]) {
            corners[count++] = (sorted_item){d3_dot(grid_position(&hull->points[i]), skew), i, i};
        }
    }
    heap_sort(corners, count);
    for (uint32_t i = 0; i < count; i++) {
        const d3 place = grid_position(&hull->points[corners[i].index]);
        for (uint32_t j = i + 1;
             is_corner[corners[i].index] && j < count && corners[j].x - corners[i].x <= distance;
             j++) {
            const d3 offset = d3_sub(grid_position(&hull->points[corners[j].index]), place);
            is_corner[corners[j].index] &= d3_length_squared(offset) > distance * distance;
        }
    }
}
