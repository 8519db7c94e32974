# Compiler flags. All are private to the target that they are set on.
include(CheckSymbolExists)

# Which CPUs the compiler builds for. CMAKE_SYSTEM_PROCESSOR names the host on macOS and Windows.
if(MSVC)
    set(SLUICE_CPUS ${CMAKE_C_COMPILER_ARCHITECTURE_ID})
    list(TRANSFORM SLUICE_CPUS REPLACE "^x64$" x86_64)
elseif(APPLE AND CMAKE_OSX_ARCHITECTURES)
    set(SLUICE_CPUS ${CMAKE_OSX_ARCHITECTURES})
elseif(NOT EMSCRIPTEN)
    set(CMAKE_REQUIRED_QUIET ON)
    check_symbol_exists(__x86_64__ stddef.h SLUICE_FOR_X86_64)
    if(SLUICE_FOR_X86_64)
        set(SLUICE_CPUS x86_64)
    endif()
endif()

if(MSVC AND CMAKE_SIZEOF_VOID_P EQUAL 4)
    message(FATAL_ERROR "Sluice needs a 64-bit Windows target: x64 or ARM64")
endif()

# SLUICE_EXACT_FLAGS come after the host's, so its -ffast-math or -march=native changes no result.
if(CMAKE_C_COMPILER_ID STREQUAL "MSVC")
    # From that version on, it has C11's atomics, and /fp:precise fuses no products.
    if(MSVC_VERSION LESS 1935)
        message(FATAL_ERROR "Sluice needs Visual Studio 2022 17.5 or later, or clang-cl")
    endif()
    set(SLUICE_EXACT_FLAGS /fp:precise $<$<COMPILE_LANGUAGE:C>:/experimental:c11atomics>)
    # Off, since standard C is meant: negating an unsigned value, a flexible array member, and
    # padding for _Alignas.
    set(SLUICE_WARNINGS /W3 /wd4146 /wd4200 /wd4324 /utf-8)
    set(SLUICE_WERROR_FLAG /WX)
elseif(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    set(SLUICE_EXACT_FLAGS -fno-fast-math -fno-math-errno -ffp-contract=off)
    set(SLUICE_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wvla
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
    set(SLUICE_WERROR_FLAG -Werror)
    set(SLUICE_ISO_WARNINGS -Wpedantic)
    if(MSVC)
        # clang-cl reads -Wall as every warning that it has, and Microsoft's enums are signed.
        list(APPEND SLUICE_WARNINGS -Wno-sign-conversion -Wno-sign-compare)
        list(TRANSFORM SLUICE_WARNINGS REPLACE "^-Wall$" /W4)
        list(TRANSFORM SLUICE_EXACT_FLAGS PREPEND /clang:)
        list(APPEND SLUICE_ISO_WARNINGS -Wno-language-extension-token)
    endif()
else()
    message(FATAL_ERROR "Sluice does not know how to keep ${CMAKE_C_COMPILER_ID}'s arithmetic "
        "exact. It needs gcc, clang, clang-cl or MSVC.")
endif()

# gcc 12's vectoriser fuses products in spite of -ffp-contract=off, wherever the CPU allows it.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND SLUICE_CPUS STREQUAL "x86_64")
    list(APPEND SLUICE_EXACT_FLAGS -mno-fma -mno-fma4 -mno-avx512f)
    # It would clear and copy small structs with string instructions, which are slow to start.
    set(strategy vector_loop:256:noalign$<COMMA>libcall:-1:noalign)
    list(APPEND SLUICE_EXACT_FLAGS -mmemset-strategy=${strategy} -mmemcpy-strategy=${strategy})
    # On Windows it spills 32-byte registers with aligned moves to a stack that it aligns to only 16.
    list(APPEND SLUICE_EXACT_FLAGS $<$<BOOL:${MINGW}>:-Wa$<COMMA>-muse-unaligned-vector-move>)
elseif(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND SLUICE_EXACT_FLAGS -fno-tree-slp-vectorize)
endif()

if("x86_64" IN_LIST SLUICE_CPUS AND MSVC)
    set(SLUICE_AVX2_FLAGS /arch:AVX2)
    set(SLUICE_AVX512_FLAGS /arch:AVX512)
elseif("x86_64" IN_LIST SLUICE_CPUS)
    set(SLUICE_AVX2_FLAGS -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt)
    # These allow fused products again, so gcc's vectoriser, which would make some, is turned off.
    set(SLUICE_AVX512_FLAGS ${SLUICE_AVX2_FLAGS} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        list(APPEND SLUICE_AVX512_FLAGS -fno-tree-vectorize)
    endif()
    # A universal build gives one command line to every CPU.
    if(NOT SLUICE_CPUS STREQUAL "x86_64")
        list(TRANSFORM SLUICE_AVX2_FLAGS PREPEND "-Xarch_x86_64;")
        list(TRANSFORM SLUICE_AVX512_FLAGS PREPEND "-Xarch_x86_64;")
    endif()
endif()

if(EMSCRIPTEN)
    option(SLUICE_WASM_SIMD "Use WebAssembly's 128-bit SIMD" ON)
    list(APPEND SLUICE_EXACT_FLAGS $<$<BOOL:${SLUICE_WASM_SIMD}>:-msimd128>)
    # Its own vectors would meet the fault that base/platform/simd_wasm.h describes.
    if(CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
        list(APPEND SLUICE_EXACT_FLAGS -fno-vectorize -fno-slp-vectorize)
    endif()
endif()

# C17, strict warnings, and arithmetic that gives the same bits on every CPU.
function(sluice_strict target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
    target_compile_options(${target} PRIVATE ${SLUICE_WARNINGS}
        $<$<BOOL:${SLUICE_WERROR}>:${SLUICE_WERROR_FLAG}> ${SLUICE_EXACT_FLAGS})
    if(MSVC)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
    endif()
endfunction()

# Compiles each of the target's sources that is named *_kernels.c for the other SIMD paths too, as
# base/platform/paths.h describes. The copies' objects lie beside the original's.
function(sluice_kernel_paths target)
    get_target_property(kernels ${target} SOURCES)
    list(FILTER kernels INCLUDE REGEX "_kernels\\.c$")
    foreach(kernel IN LISTS kernels)
        file(RELATIVE_PATH name ${sluice_SOURCE_DIR} ${kernel})
        set(paths scalar avx2)
        if(name MATCHES "^(broadphase|narrowphase_stub)/")
            list(APPEND paths avx512)
        endif()
        foreach(path IN LISTS paths)
            string(REGEX REPLACE "\\.c$" _${path}.c copy ${sluice_BINARY_DIR}/${name})
            file(CONFIGURE OUTPUT ${copy} CONTENT
                "#define SLC_KERNEL_FILE \"${name}\"\n#include \"base/platform/path_${path}.h\"\n")
            target_sources(${target} PRIVATE ${copy})
            string(TOUPPER ${path} upper)
            set_source_files_properties(${copy} PROPERTIES
                COMPILE_OPTIONS "${SLUICE_${upper}_FLAGS}")
        endforeach()
    endforeach()
endfunction()
