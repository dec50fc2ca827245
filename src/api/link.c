#include "api/job.h"

static void link_inputs(Job *job) {
    ObjectFile **objects = NEW_UNSET(job->context->arena, ObjectFile *, job->input_count);
    FOR_EACH_INDEX (index, job->input_count)
        objects[index] = job_read_object(job, index);
    job_link(job, objects, (uint32_t)job->input_count);
}

lanec_result *lanec_link(const lanec_options *options, const lanec_input *inputs, size_t count) {
    return job_perform(options, inputs, count, link_inputs, NULL);
}
