# WebAssembly with the Emscripten that is on the path. Programs run under Node.
find_program(SLUICE_EM_CONFIG em-config REQUIRED)
execute_process(COMMAND ${SLUICE_EM_CONFIG} EMSCRIPTEN_ROOT OUTPUT_VARIABLE emscripten_root
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include(${emscripten_root}/cmake/Modules/Platform/Emscripten.cmake)

# Debian's Emscripten 3.1.6 keeps its modules where only Debian's own Node looks, and its programs
# take Node's `fetch` for a browser's.
if(EMSCRIPTEN_VERSION VERSION_LESS 3.1.13)
    set(CMAKE_C_LINKER_LAUNCHER ${CMAKE_COMMAND} -E env NODE_PATH=/usr/share/nodejs)
    set(CMAKE_CROSSCOMPILING_EMULATOR node --no-experimental-fetch)
endif()

# From this version on the stack has 64 KB, which a query can exceed.
if(EMSCRIPTEN_VERSION VERSION_GREATER_EQUAL 3.1.27)
    add_link_options(-sSTACK_SIZE=2MB)
endif()
