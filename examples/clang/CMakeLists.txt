cmake_minimum_required(VERSION 3.25)
project(kernels NONE)

find_package(lanec REQUIRED)
set(GPU gfx1100 CACHE STRING "The processor to compile for")
lanec_add_code_object(waves CPU ${GPU} SOURCES waves.cl)
lanec_add_code_object(sums CPU ${GPU} SOURCES sums.hip)
