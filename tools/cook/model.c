/* Flattens a model's nodes and polygons into one list of triangles. */
#include "model.h"

#include "polygon.h"
#include "source.h"

#include <assimp/cimport.h>

#include <stdlib.h>
#include <string.h>

static void add_mesh(model *made, const struct aiMesh *mesh, mat4s placement) {
    const uint32_t first = (uint32_t)arrlenu(made->vertices);
    for (uint32_t i = 0; i < mesh->mNumVertices; i++) {
        const struct aiVector3D given = mesh->mVertices[i];
        const vec3s placed = glms_mat4_mulv3(placement, (vec3s){{given.x, given.y, given.z}}, 1);
        arrput(made->vertices, glms_vec3_adds(placed, 0)); /* so that -0 is 0 */
    }
    size_t next = arrlenu(made->triangles);
    for (uint32_t i = 0; i < mesh->mNumFaces; i++) {
        if (mesh->mFaces[i].mNumIndices >= 3) {
            polygon_cut(made->vertices + first, mesh->mFaces[i].mIndices,
                        mesh->mFaces[i].mNumIndices, &made->triangles);
        }
    }
    /* A node that mirrors would turn its faces inward. */
    const bool mirrored = glms_mat3_det(glms_mat4_pick3(placement)) < 0;
    for (; next < arrlenu(made->triangles); next++) {
        const uint32_t *at = made->triangles[next].corners;
        const triangle face = {
            {first + at[0], first + at[mirrored ? 2 : 1], first + at[mirrored ? 1 : 2]}};
        made->triangles[next] = face;
        arrput(made->materials, mesh->mMaterialIndex);
    }
}

static bool indices_are_sound(const struct aiMesh *mesh) {
    bool sound = true;
    for (uint32_t i = 0; i < mesh->mNumFaces; i++) {
        for (uint32_t k = 0; k < mesh->mFaces[i].mNumIndices; k++) {
            sound &= mesh->mFaces[i].mIndices[k] < mesh->mNumVertices;
        }
    }
    return sound;
}

static void add_node(model *made, const struct aiScene *scene, const struct aiNode *node,
                     mat4s outer) {
    mat4s rows;
    memcpy(&rows, &node->mTransformation, sizeof rows);
    const mat4s placement = glms_mat4_mul(outer, glms_mat4_transpose(rows));
    for (uint32_t i = 0; i < node->mNumMeshes; i++) {
        add_mesh(made, scene->mMeshes[node->mMeshes[i]], placement);
    }
    for (uint32_t i = 0; i < node->mNumChildren; i++) {
        add_node(made, scene, node->mChildren[i], placement);
    }
}

typedef struct numbered_place {
    vec3s place;
    uint32_t number;
} numbered_place;

static int by_place(const void *a, const void *b) {
    const numbered_place *first = a, *second = b;
    const int order = memcmp((const char *)first, (const char *)second, sizeof first->place);
    return order ? order : (first->number > second->number) - (first->number < second->number);
}

/* Exporters split a vertex wherever its normal or texture changes. The first of each is kept. */
static void join_vertices(model *made) {
    const uint32_t count = (uint32_t)arrlenu(made->vertices);
    if (count == 0) {
        return;
    }
    numbered_place *places = NULL;
    uint32_t *numbers = NULL;
    for (uint32_t i = 0; i < count; i++) {
        arrput(places, ((numbered_place){made->vertices[i], i}));
        arrput(numbers, i);
    }
    qsort(places, count, sizeof *places, by_place);
    for (uint32_t i = 1; i < count; i++) {
        if (glms_vec3_eqv(places[i].place, places[i - 1].place)) {
            numbers[places[i].number] = numbers[places[i - 1].number];
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        made->vertices[kept] = made->vertices[i];
        numbers[i] = numbers[i] == i ? kept++ : numbers[numbers[i]];
    }
    for (size_t i = 0; i < 3 * arrlenu(made->triangles); i++) {
        uint32_t *corner = &made->triangles[i / 3].corners[i % 3];
        *corner = numbers[*corner];
    }
    arrsetlen(made->vertices, kept);
    arrfree(numbers);
    arrfree(places);
}

const char *model_read(model *made, const char *path, float scale) {
    const struct aiScene *scene = NULL;
    const char *cause = source_import(path, &scene, &made->warnings);
    if (cause) {
        return cause;
    }
    for (uint32_t i = 0; i < scene->mNumMeshes; i++) {
        if (!indices_are_sound(scene->mMeshes[i])) {
            aiReleaseImport(scene);
            return "a face has the index of no vertex";
        }
    }
    add_node(made, scene, scene->mRootNode, glms_scale_make((vec3s){{scale, scale, scale}}));
    for (uint32_t i = 0; i < scene->mNumMaterials; i++) {
        struct aiString name = {0};
        (void)aiGetMaterialString(scene->mMaterials[i], AI_MATKEY_NAME, &name);
        arrput(made->material_names, strdup(name.data));
    }
    aiReleaseImport(scene);
    join_vertices(made);
    return NULL;
}

static void free_texts(char **texts) {
    for (size_t i = 0; i < arrlenu(texts); i++) {
        free(texts[i]);
    }
    arrfree(texts);
}

void model_free(model *read) {
    free_texts(read->material_names);
    free_texts(read->warnings);
    arrfree(read->materials);
    arrfree(read->triangles);
    arrfree(read->vertices);
}
