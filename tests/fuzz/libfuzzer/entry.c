/* libFuzzer's way into the target that FUZZ_TARGET names. */
#include "fuzz/targets.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

/* libFuzzer's own limit is in wall-clock time, which a busy machine can exceed on any input. */
enum { MOST_CPU_SECONDS = 30 };

static void stop_slow_input(int signal_number) {
    (void)signal_number;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) { // NOLINT(readability-identifier-naming)
    (void)signal(SIGVTALRM, stop_slow_input);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
    if (!FUZZ_TARGET((String){(const char *)bytes, size}))
        abort();
    return 0;
}
