# lanec_add_code_object(NAME CPU gfx1100 SOURCES a.cl b.hip c.ll [CLANG_FLAGS ...] [LANEC_FLAGS ...])
#
# Adds the target NAME, which builds NAME.hsaco in the current binary folder. clang turns OpenCL C (.cl) and HIP device
# code (.hip) into bitcode. lanec joins that with any other IR and with what they use of ROCm's device libraries.

function(lanec_find_front_end)
    find_program(LANEC_CLANG NAMES clang-22 clang-21 clang-20 clang-19 clang REQUIRED)
    file(GLOB debian_folders /usr/lib/*/amdgcn/bitcode /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode)
    find_path(LANEC_DEVICE_LIBRARIES ocml.bc PATHS $ENV{ROCM_PATH}/amdgcn/bitcode /opt/rocm/amdgcn/bitcode ${debian_folders}
              NO_DEFAULT_PATH REQUIRED)
endfunction()

# No folder's name reaches the bitcode, so that every machine makes the same code object.
function(lanec_add_bitcode source bitcode cpu language flags)
    set(opencl_flags -x cl --target=amdgcn-amd-amdhsa -mcpu=${cpu})
    set(wave_size 64)
    if(cpu MATCHES "^gfx1" AND NOT "-mwavefrontsize64" IN_LIST flags)
        set(wave_size 32)
    endif()
    # Older HIP headers, such as Debian 12's, use a macro that clang 22 no longer defines.
    set(hip_flags -x hip --cuda-device-only --offload-arch=${cpu} -fuse-cuid=none -D__AMDGCN_WAVEFRONT_SIZE=${wave_size})
    # The driver drops -MD where it compiles only device code.
    string(REPLACE " " "\\ " rule "${bitcode}")
    set(dependency_flags -Xclang -dependency-file -Xclang ${bitcode}.d -Xclang -MT -Xclang ${rule})
    add_custom_command(
        OUTPUT ${bitcode}
        COMMAND ${LANEC_CLANG} ${${language}_flags} -O3 -nogpulib -emit-llvm -c
                -ffile-prefix-map=${CMAKE_SOURCE_DIR}=. -ffile-prefix-map=${CMAKE_BINARY_DIR}=.
                ${flags} ${dependency_flags} ${source} -o ${bitcode}
        DEPENDS ${source}
        DEPFILE ${bitcode}.d
        VERBATIM)
endfunction()

function(lanec_add_code_object name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" CPU "SOURCES;CLANG_FLAGS;LANEC_FLAGS")
    if(NOT given_CPU OR NOT given_SOURCES OR given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: lanec_add_code_object(NAME CPU cpu SOURCES files... [CLANG_FLAGS ...] [LANEC_FLAGS ...])")
    endif()
    set(language_of.cl opencl)
    set(language_of.hip hip)
    set(modules)
    set(libraries)
    foreach(source IN LISTS given_SOURCES)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source EXTENSION LAST_ONLY extension)
        set(language ${language_of${extension}})
        if(language)
            lanec_find_front_end()
            list(LENGTH modules number)
            set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.${number}.bc)
            lanec_add_bitcode(${source} ${bitcode} ${given_CPU} ${language} "${given_CLANG_FLAGS}")
            list(APPEND modules ${bitcode})
            list(APPEND libraries ${language} ocml ockl)
        else()
            list(APPEND modules ${source})
        endif()
    endforeach()
    list(REMOVE_DUPLICATES libraries)
    list(TRANSFORM libraries REPLACE ".+" "${LANEC_DEVICE_LIBRARIES}/\\0.bc")
    list(TRANSFORM libraries PREPEND --link= OUTPUT_VARIABLE link_flags)

    add_custom_command(
        OUTPUT ${name}.hsaco
        COMMAND lanec::program compile -mcpu=${given_CPU} -filetype=hsaco --no-undefined ${given_LANEC_FLAGS}
                ${modules} ${link_flags} -o ${name}.hsaco
        DEPENDS lanec::program ${modules} ${libraries}
        VERBATIM)
    add_custom_target(${name} ALL DEPENDS ${name}.hsaco)
endfunction()
