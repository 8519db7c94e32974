# Windows on x86-64 in Microsoft's mode, from Linux: clang-cl and lld-link, with Wine's headers and
# import libraries in place of the Windows SDK. Programs run under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# Debian leaves the names without a version in LLVM's own folder.
execute_process(COMMAND llvm-config --bindir OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_C_COMPILER ${llvm}/clang-cl)
set(CMAKE_LINKER ${llvm}/lld-link CACHE FILEPATH "")
set(CMAKE_AR ${llvm}/llvm-lib CACHE FILEPATH "")
set(CMAKE_RC_COMPILER ${llvm}/llvm-rc)

# Wine's import libraries, under the SDK's names.
set(wine_headers /usr/include/wine/wine)
set(wine_libraries /usr/lib/x86_64-linux-gnu/wine/x86_64-windows)
set(sdk ${CMAKE_BINARY_DIR}/sdk)
file(MAKE_DIRECTORY ${sdk})
file(CREATE_LINK ${wine_libraries}/libkernelbase.a ${sdk}/synchronization.lib SYMBOLIC)
set(runtime winecrt0 ucrtbase kernel32 ntdll)
list(TRANSFORM runtime REPLACE ".+" "${wine_libraries}/lib\\0.a")
list(JOIN runtime " " runtime)
set(CMAKE_C_STANDARD_LIBRARIES ${runtime} CACHE STRING "")

set(CMAKE_C_FLAGS_INIT "/Zl /GS- /D_UCRT /imsvc${wine_headers}/msvcrt /imsvc${wine_headers}/windows")
# Wine's winnt.h defines a function that clang has built in.
string(APPEND CMAKE_C_FLAGS_INIT " /FI${sdk}/wine.h")
file(CONFIGURE OUTPUT ${sdk}/wine.h CONTENT
    "#include <intrin.h>\n#define _InterlockedCompareExchange128 wine_compare_exchange_128\n")
set(CMAKE_EXE_LINKER_FLAGS_INIT "/nodefaultlib /manifest:no /libpath:${sdk}")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT} /entry:DllMainCRTStartup")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CMAKE_FIND_ROOT_PATH ${sdk})
include(${CMAKE_CURRENT_LIST_DIR}/target_only.cmake)
