#include "emu/alu/computation.h"

#include "emu/alu/alu.h"

#include <fenv.h>
#include <math.h>

/* Each stage below is one plain loop over the lanes, and is skipped where it would change nothing. */

static bool flushes(const Wave *wave, const Computation *computation, Number type, uint32_t direction) {
    uint32_t traits = computation->traits;
    if (traits & FLUSHES || (traits & FLUSHES_SINGLE && type.bits == 32))
        return true;
    if (traits & KEEPS_INPUT_DENORMALS && direction == DENORMAL_INPUTS)
        return false;
    return !(traits & CHOOSES && wave->target->generation < GFX9) &&
           !(mode_field(wave->mode, MODE_DENORMAL_SHIFT, type.bits) & direction);
}

static void fetch_vector(const Wave *wave, const Input *input, const Lanes *lanes, Value *restrict values) {
    const uint32_t *low = wave_vector(wave, input->operand.reg + input->shift / 32u);
    uint32_t shift = input->shift % 32;
    if (input->type.bits == 64) {
        const uint32_t *high = wave_vector(wave, input->operand.reg + 1u);
        FOR_EACH_LANE(lane, lanes)
        values[lane].bits = ((uint64_t)high[lane] << 32 | low[lane]) >> shift;
    } else {
        FOR_EACH_LANE(lane, lanes)
        values[lane].bits = low[lane] >> shift;
    }
}

static void fetch_routed(const Wave *wave, const Input *input, const LaneRouting *routing, const Lanes *lanes,
                         Value *values) {
    FOR_EACH_LANE(lane, lanes) {
        bool is_zero = routing->zeroed >> lane & 1;
        values[lane].bits = is_zero ? 0 : wave_read_lane(wave, &input->operand, routing->from[lane]) >> input->shift;
    }
}

static void apply_modifiers(const Input *input, Value *values, uint32_t count) {
    uint8_t modifiers = input->operand.modifiers;
    if (input->width) {
        Number field = {modifiers & MODIFIER_SIGN_EXTEND ? NUMBER_SIGNED : NUMBER_UNSIGNED, 0, input->width};
        FOR_EACH_INDEX (index, count)
            values[index].bits = number_extend(field, values[index].bits);
    }
    if (modifiers & (MODIFIER_ABSOLUTE | MODIFIER_NEGATE)) {
        uint64_t sign = UINT64_C(1) << (input->type.bits - 1);
        uint64_t cleared = modifiers & MODIFIER_ABSOLUTE ? sign : 0, flipped = modifiers & MODIFIER_NEGATE ? sign : 0;
        FOR_EACH_INDEX (index, count)
            values[index].bits = (values[index].bits & ~cleared) ^ flipped;
    }
}

static void flush_all(Number type, Value *values, uint32_t count) {
    double least_normal = number_least_normal(type);
    FOR_EACH_INDEX (index, count)
        if (fabs(values[index].real) < least_normal)
            values[index].real = copysign(0, values[index].real);
}

static void interpret(Number type, Value *values, uint32_t count) {
    if (!number_is_real(type)) {
        FOR_EACH_INDEX (index, count)
            values[index].bits = number_extend(type, values[index].bits);
        return;
    }
    FOR_EACH_INDEX (index, count) {
        /* The host's conversion would make a signalling NaN quiet. */
        float single = float_from_bits((uint32_t)values[index].bits);
        values[index].real = type.bits == 32 && !isnan(single) ? single : number_decode(type, values[index].bits);
    }
}

static void read_input(const Wave *wave, const Computation *computation, uint32_t index, const LaneRouting *routing,
                       Lanes *lanes) {
    const Input *input = &computation->inputs[index];
    Value *values = lanes->inputs[index], *first = &values[lanes->first];
    Number type = input->type;
    if (type.kind == NUMBER_NONE) {
        uint64_t mask = wave_read_scalar(wave, &input->operand);
        FOR_EACH_LANE(lane, lanes)
        values[lane].bits = mask >> lane & 1;
        return;
    }
    bool is_vector = is_vector_operand(&input->operand);
    uint32_t count = is_vector ? lanes->end - lanes->first : 1;
    if (!is_vector)
        first->bits = wave_read_scalar(wave, &input->operand) >> input->shift;
    else if (input->is_routed)
        fetch_routed(wave, input, routing, lanes, values);
    else
        fetch_vector(wave, input, lanes, values);
    apply_modifiers(input, first, count);
    bool is_plain_word =
        is_vector && type.kind == NUMBER_UNSIGNED && type.bits == 32 && !input->width && !input->is_routed;
    if (type.bits < 64 && !is_plain_word)
        interpret(type, first, count);
    if (number_is_real(type) && flushes(wave, computation, type, DENORMAL_INPUTS))
        flush_all(type, first, count);
    if (!is_vector) {
        Value value = *first;
        FOR_EACH_LANE(lane, lanes)
        values[lane] = value;
    }
}

/* Before GFX12, omod does nothing in IEEE mode or where denormals are kept. */
static void scale_and_clamp(const Wave *wave, const Computation *computation, Lanes *lanes) {
    static const double factors[] = {1, 2, 4, 0.5};
    Number type = computation->output.type;
    bool is_modern = wave->target->generation >= GFX12;
    if (computation->omod && (is_modern || (!lanes->is_ieee && flushes(wave, computation, type, DENORMAL_OUTPUTS))))
        FOR_EACH_LANE(lane, lanes)
    lanes->results[lane].real = number_flush(type, lanes->results[lane].real * factors[computation->omod]) + 0;
    if (!computation->clamps)
        return;
    FOR_EACH_LANE(lane, lanes) {
        double value = lanes->results[lane].real;
        if (!isnan(value) || is_modern || wave->mode & MODE_DX10_CLAMP)
            lanes->results[lane].real = value > 0 ? MIN(value, 1) : 0;
    }
}

static void finish_reals(const Wave *wave, const Computation *computation, RoundingDirection direction, Lanes *lanes) {
    Number type = computation->output.type;
    scale_and_clamp(wave, computation, lanes);
    if (type.bits == 32) {
        FOR_EACH_LANE(lane, lanes)
        lanes->results[lane].bits = float_to_bits((float)lanes->results[lane].real);
    } else if (type.bits == 16) {
        Rounding rounding = {direction, (wave->mode & MODE_HALF_SATURATES) != 0, 0};
        FOR_EACH_LANE(lane, lanes)
        lanes->results[lane].bits = number_encode(type, lanes->results[lane].real, rounding);
    }
    if (flushes(wave, computation, type, DENORMAL_OUTPUTS)) {
        uint64_t sign = UINT64_C(1) << (type.bits - 1), exponent = (sign - 1) & ~low_bits(number_fraction_bits(type));
        FOR_EACH_LANE(lane, lanes)
        lanes->results[lane].bits &= lanes->results[lane].bits & exponent ? UINT64_MAX : sign;
    }
}

static void finish_integers(const Computation *computation, Lanes *lanes) {
    Number type = computation->output.type;
    bool has_flag = computation->flag_sets_scc || computation->flag_result.kind;
    if (has_flag && !(computation->traits & FLAG_OWN)) {
        uint64_t flags = 0;
        FOR_EACH_LANE(lane, lanes) {
            uint64_t exact = lanes->results[lane].bits, stored = number_extend(type, exact);
            flags |= (uint64_t)(stored != (computation->traits & FLAG_OVERFLOW ? exact : 0)) << lane;
        }
        lanes->flags = flags;
    }
    if (computation->clamps && type.bits < 64)
        FOR_EACH_LANE(lane, lanes)
    lanes->results[lane].integer = number_saturate(type, lanes->results[lane].integer);
}

static RoundingDirection rounding_direction(const Wave *wave, const Computation *computation) {
    Number type = computation->output.type;
    if (!number_is_real(type) || computation->traits & ROUNDS_TO_NEAREST)
        return ROUND_NEAREST;
    return computation->traits & ROUNDS_TO_ZERO ? ROUND_TO_ZERO : mode_field(wave->mode, MODE_ROUND_SHIFT, type.bits);
}

static void evaluate(const Wave *wave, const Computation *computation, const LaneRouting *routing, Lanes *lanes) {
    static const int host_directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    lanes->result_type = computation->result_type;
    lanes->middle_type = computation->middle_type;
    lanes->type = computation->type;
    lanes->parameter = computation->parameter;
    lanes->is_ieee = wave->mode & MODE_IEEE;
    lanes->flags = 0;
    FOR_EACH_INDEX (index, computation->input_count)
        read_input(wave, computation, index, routing, lanes);
    RoundingDirection direction = rounding_direction(wave, computation);
    if (direction != ROUND_NEAREST)
        fesetround(host_directions[direction]);
    computation->compute(lanes);
    if (number_is_real(computation->output.type))
        finish_reals(wave, computation, direction, lanes);
    else if (computation->output.type.kind)
        finish_integers(computation, lanes);
    if (direction != ROUND_NEAREST)
        fesetround(FE_TONEAREST);
}

static uint32_t merge_field(const Output *output, uint32_t old, uint64_t value) {
    uint32_t mask = (uint32_t)low_bits(output->width) << output->shift;
    value &= low_bits(output->type.bits);
    if (output->rest == REST_SIGN)
        return (uint32_t)sign_extend(value, output->width) << output->shift;
    return ((uint32_t)value << output->shift & mask) | (output->rest == REST_KEPT ? old & ~mask : 0);
}

static void write_words(uint32_t *restrict words, const Lanes *lanes, uint32_t shift, uint64_t enabled) {
    if (enabled >> lanes->first == low_bits(lanes->end - lanes->first))
        FOR_EACH_LANE(lane, lanes)
    words[lane] = (uint32_t)(lanes->results[lane].bits >> shift);
    else FOR_EACH_MEMBER (lane, enabled) words[lane] = (uint32_t)(lanes->results[lane].bits >> shift);
}

static void write_vector(Wave *wave, const Output *output, const Lanes *lanes, uint64_t enabled) {
    uint32_t *words = wave_vector(wave, output->operand.reg);
    if (output->width) {
        FOR_EACH_MEMBER (lane, enabled)
            words[lane] = merge_field(output, words[lane], lanes->results[lane].bits);
        return;
    }
    write_words(words, lanes, 0, enabled);
    if (output->type.bits == 64)
        write_words(wave_vector(wave, output->operand.reg + 1u), lanes, 32, enabled);
}

void compute_vector(Wave *wave, const Step *step) {
    const Computation *computations = step->plan;
    Lanes *lanes = wave->machine->lanes;
    LaneRouting routing;
    route_lanes(wave, &step->instruction, &routing);
    uint64_t enabled = routing.enabled;
    for (uint32_t index = 0; enabled && index < step->parameter; index++) {
        lanes[index].first = trailing_zeros(enabled);
        lanes[index].end = bit_length(enabled);
        evaluate(wave, &computations[index], &routing, &lanes[index]);
    }
    for (uint32_t index = 0; enabled && index < step->parameter; index++)
        if (computations[index].output.type.kind)
            write_vector(wave, &computations[index].output, &lanes[index], enabled);
    if (computations->flag_result.kind)
        wave_write_scalar(wave, &computations->flag_result, lanes->flags & enabled);
    if (computations->flag_sets_exec) {
        Operand exec = operand_register(REGISTER_EXEC, wave->target->wave_size / 32);
        wave_write_scalar(wave, &exec, lanes->flags & enabled);
    }
}

void compute_scalar(Wave *wave, const Step *step) {
    const Computation *computations = step->plan;
    Lanes *lanes = wave->machine->lanes;
    FOR_EACH_INDEX (index, step->parameter) {
        lanes[index].first = 0;
        lanes[index].end = 1;
        evaluate(wave, &computations[index], NULL, &lanes[index]);
    }
    FOR_EACH_INDEX (index, step->parameter) {
        const Output *output = &computations[index].output;
        uint64_t value = lanes[index].results[0].bits;
        if (output->width)
            value = merge_field(output, (uint32_t)wave_read_scalar(wave, &output->operand), value);
        wave_write_scalar(wave, &output->operand, value);
        if (computations[index].flag_sets_scc)
            wave->scc = lanes[index].flags;
    }
}
