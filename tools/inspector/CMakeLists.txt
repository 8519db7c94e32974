# The page's C parts; `./dev inspector` joins them with the rest.

if(EMSCRIPTEN)
    file(GLOB sources CONFIGURE_DEPENDS bridge/*.c)
    add_executable(inspector_bridge EXCLUDE_FROM_ALL ${sources})

    # It exports what bridge.h declares. The worker supplies its imports, so it has no JavaScript.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bridge/bridge.h)
    file(READ bridge/bridge.h header)
    string(REGEX MATCHALL "inspect_[a-z_]+" exports "${header}")
    list(JOIN exports ",_" exports)
    set_target_properties(inspector_bridge PROPERTIES SUFFIX .wasm)
    target_link_options(inspector_bridge PRIVATE --no-entry -sEXPORTED_FUNCTIONS=_${exports}
        -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0 -sWASM_BIGINT
        -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB)
elseif(SLUICE_BUILD_TESTS AND UNIX AND NOT CMAKE_CROSSCOMPILING AND NOT SLUICE_DOUBLE_POSITIONS)
    # Compiled here too, so that a change to the API, and the linter, meet it without Emscripten.
    file(GLOB sources CONFIGURE_DEPENDS bridge/*.c)
    add_library(inspector_bridge OBJECT ${sources})

    # The sample is a native program's capture, so the page proves that it gets the same bits.
    set(engine ${PROJECT_SOURCE_DIR}/examples/mini_engine)
    add_executable(inspector_sample sample.c ${engine}/game.c ${engine}/solver.c)
    add_executable(inspector_fixtures test/fixtures.c)
endif()

foreach(target IN ITEMS inspector_bridge inspector_sample inspector_fixtures)
    if(TARGET ${target})
        sluice_strict(${target})
        sluice_sees_dependencies(${target})
        target_link_libraries(${target} PRIVATE sluice::sluice m)
    endif()
endforeach()
