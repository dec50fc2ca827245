/* A damped wave. sin and exp come from the device libraries. */
kernel void waves(global float *out, float step) {
    size_t i = get_global_id(0);
    out[i] = sin(i * step) * exp(-0.1f * i * step);
}
