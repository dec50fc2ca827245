#include "isa/shape.h"

enum { GATHERED_VALUES = 4, MOST_COORDINATES = 4, VECTOR_WORDS = 3, GFX11_GROUPS = 5, GFX12_SAMPLE_GROUPS = 4 };

/* By the `dim` field. */
static const struct {
    uint8_t coordinates, gradients; /* the latter in each of the two directions */
} dimensions[IMAGE_DIMENSIONS] = {{1, 1}, {2, 2}, {3, 3}, {3, 2}, {2, 1}, {3, 2}, {3, 2}, {4, 2}};

bool asks_for_return(const Target *target, const Fields *fields) {
    return target->generation >= GFX12 ? fields->temporal_hint & HINT_ATOMIC_RETURN : fields->flags & FIELD_GLC;
}

Fields fields_with_return(const Target *target, const Instruction *instruction) {
    Fields fields = instruction->fields;
    if (!may_return(form_of(target, instruction->opcode)) || instruction->results[0].kind == OPERAND_NONE)
        return fields;
    if (target->generation >= GFX12)
        fields.temporal_hint |= HINT_ATOMIC_RETURN;
    else
        fields.flags |= FIELD_GLC;
    return fields;
}

static uint32_t halved(uint32_t count) {
    return (count + 1) / 2;
}

uint32_t data_width(const Target *target, const Instruction *instruction) {
    const Form *form = form_of(target, instruction->opcode);
    const OperandSignature *signature = &isa_signatures[form->signature];
    const Fields *fields = &instruction->fields;
    if (fields->flags & FIELD_LDS)
        return 0;
    uint32_t width = MAX(signature->results[0].width, signature->sources[SOURCE_DATA].width);
    bool has_halves = form_has(form, TRAIT_D16);
    if (form->format == FORMAT_MIMG && !width) {
        width = form_has(form, TRAIT_GATHER) ? GATHERED_VALUES : MAX(count_ones(fields->dmask), 1);
        has_halves = fields->flags & FIELD_D16;
    }
    if (has_halves && !target_has(target, FEATURE_UNPACKED_D16_VMEM))
        width = halved(width);
    return width + ((fields->flags & FIELD_TFE) != 0);
}

uint32_t returned_width(const Target *target, const Instruction *instruction) {
    uint32_t width = isa_signature(target, instruction->opcode)->results[0].width;
    return width ? width : data_width(target, instruction);
}

/* A node, an extent, an origin, a direction and its inverse. The wider tests have a mask and children's offsets. */
static AddressGroups ray_groups(const Instruction *instruction) {
    if (instruction->opcode == IMAGE_BVH_DUAL_INTERSECT_RAY || instruction->opcode == IMAGE_BVH8_INTERSECT_RAY)
        return (AddressGroups){
            5, {2, 2, VECTOR_WORDS, VECTOR_WORDS, instruction->opcode == IMAGE_BVH8_INTERSECT_RAY ? 1 : 2}};
    uint8_t node = instruction->opcode == IMAGE_BVH64_INTERSECT_RAY ? 2 : 1;
    return (AddressGroups){instruction->fields.flags & FIELD_A16 ? 4 : 5,
                           {node, 1, VECTOR_WORDS, VECTOR_WORDS, VECTOR_WORDS}};
}

static uint32_t address_words(const Target *target, const Instruction *instruction) {
    const Form *form = form_of(target, instruction->opcode);
    uint32_t words = form->extra_words;
    if (form_has(form, TRAIT_RAY)) {
        AddressGroups groups = ray_groups(instruction);
        FOR_EACH_INDEX (index, groups.count)
            words += groups.widths[index];
        return words;
    }
    uint32_t dim = instruction->fields.dim % IMAGE_DIMENSIONS;
    uint32_t components = form_has(form, TRAIT_COORDINATES) * dimensions[dim].coordinates + form_has(form, TRAIT_LEVEL);
    words += instruction->fields.flags & FIELD_A16 ? halved(components) : components;
    if (form_has(form, TRAIT_GRADIENTS))
        words += 2 * dimensions[dim].gradients;
    if (form_has(form, TRAIT_HALF_GRADIENTS))
        words += 2 * halved(dimensions[dim].gradients);
    return words;
}

WidthRange image_address_width(const Target *target, const Instruction *instruction) {
    if (target->generation >= GFX10) {
        uint32_t words = address_words(target, instruction);
        return (WidthRange){words, words};
    }
    const Form *form = form_of(target, instruction->opcode);
    bool has_gradients = form_has(form, TRAIT_GRADIENTS);
    uint32_t most = form->extra_words + VECTOR_WORDS * (1 + 2 * has_gradients) + form_has(form, TRAIT_LEVEL);
    return (WidthRange){form->extra_words + 1 + has_gradients, MAX(most, MOST_COORDINATES)};
}

static uint32_t most_groups(const Target *target, const Form *form) {
    if (target->generation == GFX10)
        return MOST_ADDRESS_GROUPS;
    bool samples = form_has(form, TRAIT_SAMPLER) || form_has(form, TRAIT_MULTISAMPLE);
    return target->generation >= GFX12 && samples ? GFX12_SAMPLE_GROUPS : GFX11_GROUPS;
}

AddressGroups image_address_groups(const Target *target, const Instruction *instruction) {
    const Form *form = form_of(target, instruction->opcode);
    if (target->generation < GFX10)
        return (AddressGroups){0};
    if (form_has(form, TRAIT_RAY) && target->generation >= GFX11)
        return ray_groups(instruction);
    uint32_t words = address_words(target, instruction);
    AddressGroups groups = {.count = MIN(words, most_groups(target, form))};
    memset(groups.widths, 1, sizeof groups.widths);
    groups.widths[groups.count - 1] += words - groups.count;
    return groups;
}

void scatter_address(const Target *target, Instruction *instruction) {
    instruction->scattered_count = address_words(target, instruction);
    FOR_EACH_INDEX (index, instruction->scattered_count)
        instruction->scattered[index] = instruction->sources[SOURCE_ADDRESS].reg - REGISTER_V0 + index;
}
