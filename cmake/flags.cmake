# Compiler flags. All are private to the target that they are set on.
if(MSVC OR NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    message(FATAL_ERROR "Sluice needs gcc or clang, with gcc's command line")
endif()

# These come after the host's flags, so its -ffast-math or -march=native cannot change a result.
# gcc 12's vectoriser fuses products in spite of -ffp-contract=off, wherever the CPU allows it.
set(SLUICE_EXACT_FLAGS -fno-fast-math -fno-math-errno -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    list(APPEND SLUICE_EXACT_FLAGS -mno-fma -mno-fma4 -mno-avx512f)
    set(SLUICE_AVX2_FLAGS -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt)
elseif(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND SLUICE_EXACT_FLAGS -fno-tree-slp-vectorize)
endif()

# On Windows gcc spills 32-byte registers with aligned moves to a stack that it aligns to only 16.
if(MINGW AND SLUICE_AVX2_FLAGS AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND SLUICE_EXACT_FLAGS -Wa,-muse-unaligned-vector-move)
endif()

# C17, strict warnings, and arithmetic that gives the same bits on every CPU.
function(sluice_strict target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
        $<$<BOOL:${SLUICE_WERROR}>:-Werror> ${SLUICE_EXACT_FLAGS})
endfunction()

# A file named *_avx2.c holds kernels that are chosen at run time.
function(sluice_avx2_sources)
    list(FILTER ARGN INCLUDE REGEX "_avx2\\.c$")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${SLUICE_AVX2_FLAGS}")
endfunction()
