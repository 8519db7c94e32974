/* Reads a model's triangles, through Assimp. */
#include "cli/fail.h"
#include "meshes/mesh_world.h"

#ifdef BENCH_HAS_ASSIMP
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#define MODEL_HALF_SIZE 6.0f

static void append_part(indexed_mesh *model, const struct aiMesh *part) {
    model->vertices = reallocate(model->vertices, (size_t)model->vertex_count + part->mNumVertices,
                                 sizeof *model->vertices);
    model->corners = reallocate(model->corners, (size_t)model->triangle_count + part->mNumFaces,
                                3 * sizeof *model->corners);
    for (const struct aiFace *face = part->mFaces; face < part->mFaces + part->mNumFaces; face++) {
        for (uint32_t i = 0; i < 3 && face->mNumIndices == 3; i++) {
            model->corners[3 * (size_t)model->triangle_count + i] =
                model->vertex_count + face->mIndices[i];
        }
        model->triangle_count += face->mNumIndices == 3;
    }
    for (const struct aiVector3D *v = part->mVertices; v < part->mVertices + part->mNumVertices;
         v++) {
        model->vertices[model->vertex_count++] =
            (slc_vec3){v->x * MODEL_HALF_SIZE, v->y * MODEL_HALF_SIZE, v->z * MODEL_HALF_SIZE};
    }
}

indexed_mesh model_load(const char *path) {
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_PP_PTV_NORMALIZE, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_PP_RVC_FLAGS,
                               aiComponent_NORMALS | aiComponent_TANGENTS_AND_BITANGENTS |
                                   aiComponent_COLORS | aiComponent_TEXCOORDS);
    const struct aiScene *scene = aiImportFileExWithProperties(
        path,
        aiProcess_Triangulate | aiProcess_RemoveComponent | aiProcess_JoinIdenticalVertices |
            aiProcess_PreTransformVertices | aiProcess_ValidateDataStructure,
        NULL, settings);
    aiReleasePropertyStore(settings);
    if (!scene) {
        fail(EXIT_BAD_INPUT, "cannot read the model '%s': %s", path, aiGetErrorString());
    }
    indexed_mesh model = {0};
    for (uint32_t i = 0; i < scene->mNumMeshes; i++) {
        append_part(&model, scene->mMeshes[i]);
    }
    aiReleaseImport(scene);
    if (model.triangle_count == 0) {
        fail(EXIT_BAD_INPUT, "the model '%s' has no triangles", path);
    }
    return model;
}
#else
indexed_mesh model_load(const char *path) {
    fail(EXIT_BAD_INPUT,
         "reading '%s' needs Assimp, and this build has none: run ./dev peers, then ./dev build",
         path);
}
#endif
