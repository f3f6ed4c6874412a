#include "schema/traits.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_OF(name, text) text,

const char *cl_trait_name(cl_trait_key key)
{
    static const char *const names[] = {CL_TRAIT_KEYS(TEXT_OF)};
    assert(key < CL_TRAIT_COUNT);
    return names[key];
}

cl_trait_key cl_trait_named(const char *name)
{
    cl_trait_key key = 0;
    while (key < CL_TRAIT_COUNT && strcmp(cl_trait_name(key), name) != 0)
        key++;
    return key;
}

static bool is_listed(const cl_traits *traits, const cl_trait *wanted)
{
    for (size_t i = 0; i < traits->count; i++) {
        const cl_trait *trait = &traits->items[i];
        if (trait->key == wanted->key && trait->kind == wanted->kind &&
            trait->is_part == wanted->is_part && trait->at_start == wanted->at_start &&
            strcmp(trait->value, wanted->value) == 0)
            return true;
    }
    return false;
}

int cl_traits_add(cl_traits *traits, const cl_trait *added, size_t count)
{
    for (size_t i = 0; i < count && traits->count < CL_MOST_TRAITS; i++) {
        cl_trait trait = added[i];
        assert(trait.key < CL_TRAIT_COUNT && trait.kind < CL_KIND_COUNT && trait.value);
        assert(trait.is_part || !trait.at_start);
        if (strlen(trait.value) > CL_LONGEST_TRAIT || is_listed(traits, &trait))
            continue;
        char *copy = strdup(trait.value);
        trait.value = copy;
        if (!copy || cl_vec_push(traits, trait)) {
            free(copy);
            return -1;
        }
    }
    return 0;
}

void cl_traits_free(cl_traits *traits)
{
    for (size_t i = 0; i < traits->count; i++)
        free((char *)traits->items[i].value);
    cl_vec_free(traits);
}

const char *cl_traits_get(const cl_traits *traits, cl_trait_key key)
{
    for (size_t i = 0; i < traits->count; i++) {
        if (traits->items[i].key == key)
            return traits->items[i].value;
    }
    return NULL;
}

static bool fits(const cl_trait *trait, const char *name)
{
    if (trait->at_start)
        return strncasecmp(name, trait->value, strlen(trait->value)) == 0;
    if (trait->is_part)
        return strcasestr(name, trait->value) != NULL;
    return strcmp(name, trait->value) == 0;
}

bool cl_traits_have(const cl_traits *traits, cl_trait_key key, const char *value)
{
    assert(!cl_trait_is_role(key));
    for (size_t i = 0; i < traits->count; i++) {
        if (traits->items[i].key == key && fits(&traits->items[i], value))
            return true;
    }
    return false;
}

uint32_t cl_roles_of(const cl_traits *traits, cl_kind kind, const char *name)
{
    uint32_t roles = 0;
    for (size_t i = 0; i < traits->count; i++) {
        const cl_trait *trait = &traits->items[i];
        if (cl_trait_is_role(trait->key) && trait->kind == kind && fits(trait, name))
            roles |= 1U << trait->key;
    }
    return roles;
}

json_t *cl_traits_json(const cl_traits *traits)
{
    json_t *list = json_array();
    for (size_t i = 0; i < traits->count; i++) {
        const cl_trait *trait = &traits->items[i];
        list = cl_json_append(
            list, json_pack("{ss so ss? sb sb}", "trait", cl_trait_name(trait->key), "value",
                            cl_json_text(trait->value), "kind", cl_trait_kind_name(trait),
                            "is_part", trait->is_part, "at_start", trait->at_start));
    }
    return list;
}
