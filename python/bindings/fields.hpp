// Pickles, and so copies, a plain struct as the tuple of its fields.
#pragma once

#include "python/bindings/bindings.hpp"

#include <type_traits>

namespace kronket::python {

template <typename Field>
[[nodiscard]] nb::object pack(const Field& field) {
    if constexpr (std::is_enum_v<Field>) {
        return nb::cast(static_cast<int>(field));
    } else {
        return nb::cast(field, nb::rv_policy::copy);
    }
}

template <typename Field>
void unpack(nb::handle packed, Field& field) {
    field = static_cast<Field>(nb::cast<std::conditional_t<std::is_enum_v<Field>, int, Field>>(packed));
}

template <typename Value>
[[nodiscard]] nb::object pack(const OutcomeMap<Value>& outcomes) {
    return to_dict(outcomes);
}

template <typename Value>
void unpack(nb::handle packed, OutcomeMap<Value>& outcomes) {
    outcomes = OutcomeMap<Value>(nb::cast<std::map<std::string, Value>>(packed));
}

[[nodiscard]] inline nb::object pack(const std::vector<Method>& methods) {
    nb::list packed;
    for (const Method method : methods) {
        packed.append(pack(method));
    }
    return packed;
}

inline void unpack(nb::handle packed, std::vector<Method>& methods) {
    for (const nb::handle method : packed) {
        unpack(method, methods.emplace_back());
    }
}

/// The members of `Struct` that are pickled.
template <typename Struct, auto... members>
struct Fields {
    [[nodiscard]] static nb::tuple to_tuple(const Struct& value) { return nb::make_tuple(pack(value.*members)...); }

    [[nodiscard]] static Struct from_tuple(const nb::tuple& packed) {
        if (packed.size() != sizeof...(members)) {
            throw InputError("this was pickled by another release of Kronket");
        }
        Struct value;
        std::size_t next = 0;
        (unpack(packed[next++], value.*members), ...);
        return value;
    }
};

template <auto... members, typename Struct>
void pickle_fields(nb::class_<Struct>& type) {
    using Pickled = Fields<Struct, members...>;
    type.def("__getstate__", &Pickled::to_tuple).def("__setstate__", [](Struct* self, const nb::tuple& state) {
        new (self) Struct(Pickled::from_tuple(state));
    });
}

} // namespace kronket::python
