cmake_minimum_required(VERSION 3.21)
project(sluice VERSION 1.0.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_path(SLUICE_STB_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)

# Strict warnings, and arithmetic that gives the same bits on every CPU.
function(sluice_strict target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow -Werror
        $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
        -ffp-contract=off -fno-math-errno)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS
    base/*.c jobs/*.c filters/*.c broadphase/*.c narrowphase_stub/*.c engine/*.c)
add_library(sluice ${sources})
add_library(sluice::sluice ALIAS sluice)
sluice_strict(sluice)
target_include_directories(sluice PUBLIC include PRIVATE .)
target_include_directories(sluice SYSTEM PRIVATE ${SLUICE_STB_DIR})
target_link_libraries(sluice PRIVATE Threads::Threads m)

# A file named *_avx2.c holds kernels that are chosen at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER sources INCLUDE REGEX "_avx2\\.c$")
    set_source_files_properties(${sources} PROPERTIES
        COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mlzcnt;-mpopcnt;-mno-fma")
endif()

enable_testing()
foreach(part tests bench examples)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
        add_subdirectory(${part})
    endif()
endforeach()
