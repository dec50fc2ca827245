#include "api/job.h"
#include "asm/listing.h"

static void disassemble(Job *job) {
    ObjectFile *object = job_read_object(job, 0);
    ListingOptions options = {.shows_encoding = option_switch(job->context, job->options, OPTION_SHOW_ENCODING)};
    Target target = job_object_target(job, object);
    if (job->options->values[OPTION_MATTR].size)
        options.target = &target;
    job->output = list_assembly(object, &options);
}

lanec_result *lanec_disassemble(const lanec_options *options, const lanec_input *input) {
    return job_perform(options, input, 1, disassemble, NULL);
}
