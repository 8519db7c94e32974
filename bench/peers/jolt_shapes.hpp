/* Jolt's copies of Sluice's shapes, shared as those are. */
#ifndef BENCH_JOLT_SHAPES_HPP
#define BENCH_JOLT_SHAPES_HPP

#include "peers/jolt.hpp"

#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <sluice/shape.h>
#include <unordered_map>

JPH::Shape::ShapeResult make_jolt_mesh(const slc_mesh_desc &mesh);

/* Exits if Jolt refused the shape. */
JPH::RefConst<JPH::Shape> require_shape(const JPH::Shape::ShapeResult &made);

class shape_copier {
  public:
    explicit shape_copier(float radius) : convex_radius(radius) {
    }

    /* The copier holds a reference. Exits for a shape that Jolt cannot take. */
    const JPH::Shape *copy(const slc_shape *shape);

  private:
    JPH::Shape::ShapeResult make(const slc_shape_info &info);
    JPH::Shape::ShapeResult make_compound(const slc_compound_desc &compound);

    float convex_radius;
    std::unordered_map<const slc_shape *, JPH::RefConst<JPH::Shape>> copies;
};

#endif
