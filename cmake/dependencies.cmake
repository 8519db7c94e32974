# cglm and stb_ds: the system's, or pinned revisions where they are missing. Only their headers are
# used, and only privately, so an installed Sluice needs neither.
set(SLUICE_CGLM_REPOSITORY https://github.com/recp/cglm.git CACHE STRING "Where cglm is fetched")
set(SLUICE_CGLM_REVISION c51040cd4139b628fba2a0e6751ad4aecbc0c81a # 0.8.9
    CACHE STRING "The revision of cglm to fetch")
set(SLUICE_STB_REPOSITORY https://github.com/nothings/stb.git CACHE STRING "Where stb is fetched")
set(SLUICE_STB_REVISION 5736b15f7ea0ffb08dd38af21067c314d6a3aae9
    CACHE STRING "The revision of stb to fetch")

# The headers are copied to a folder of their own: /usr/include on a cross compiler's path would
# hide its C library.
set(SLUICE_DEPENDENCY_DIR ${PROJECT_BINARY_DIR}/dependencies)

# Finds `header`, and copies `entry`: the header itself, or the folder that it is in.
function(sluice_provide name header entry)
    string(TOUPPER SLUICE_${name} prefix)
    find_path(${prefix}_DIR ${header} PATHS /usr/local/include /usr/include PATH_SUFFIXES ${name}
        NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(NOT ${prefix}_DIR)
        message(STATUS "Sluice: ${header} is not installed; fetching ${${prefix}_REPOSITORY}")
        include(FetchContent)
        # A SOURCE_SUBDIR that does not exist keeps the dependency's own build out of this one.
        FetchContent_Declare(sluice_${name} SOURCE_SUBDIR headers-only
            GIT_REPOSITORY ${${prefix}_REPOSITORY} GIT_TAG ${${prefix}_REVISION} GIT_SUBMODULES "")
        FetchContent_MakeAvailable(sluice_${name})
        set(${prefix}_DIR ${sluice_${name}_SOURCE_DIR})
        if(NOT EXISTS ${${prefix}_DIR}/${header})
            string(APPEND ${prefix}_DIR /include)
        endif()
    endif()
    file(COPY ${${prefix}_DIR}/${entry} DESTINATION ${SLUICE_DEPENDENCY_DIR} FOLLOW_SYMLINK_CHAIN
        NO_SOURCE_PERMISSIONS)
endfunction()

sluice_provide(cglm cglm/vec3.h cglm)
sluice_provide(stb stb_ds.h stb_ds.h)

# Lets a target of the tool, the examples or the tests include cglm and stb_ds.
function(sluice_sees_dependencies target)
    target_include_directories(${target} SYSTEM PRIVATE ${SLUICE_DEPENDENCY_DIR})
endfunction()

# Lets a target include the library's private headers.
function(sluice_sees_internals target)
    target_include_directories(${target} BEFORE PRIVATE ${sluice_SOURCE_DIR})
    sluice_sees_dependencies(${target})
    target_compile_definitions(${target} PRIVATE
        $<$<OR:$<CONFIG:Debug>,$<BOOL:${SLUICE_ASSERTS}>>:SLUICE_ASSERTS>)
endfunction()

# Plain names, so that the config package and sluice.pc have nothing to look for.
if(WIN32)
    set(SLUICE_SYSTEM_LIBRARIES synchronization)
elseif(EMSCRIPTEN)
    set(SLUICE_SYSTEM_LIBRARIES m)
else()
    set(SLUICE_SYSTEM_LIBRARIES m pthread)
endif()
