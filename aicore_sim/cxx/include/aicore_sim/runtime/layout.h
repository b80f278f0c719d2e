// Layouts, which map coordinates to offsets, and the traits that give a tensor's type one.
#pragma once

#include "aicore_sim/runtime/traits.h"

namespace AscendC {

template <class... T>
using Shape = Std::tuple<T...>;
template <class... T>
using Stride = Std::tuple<T...>;
template <class... T>
using Coord = Std::tuple<T...>;

template <class... T>
constexpr Shape<T...> MakeShape(const T &...extents) { return {extents...}; }
template <class... T>
constexpr Stride<T...> MakeStride(const T &...strides) { return {strides...}; }
template <class... T>
constexpr Coord<T...> MakeCoord(const T &...indices) { return {indices...}; }

}  // namespace AscendC

namespace aicore_sim {

// The number of elements in a shape, which may be nested.
template <class S>
constexpr int64_t volume(const S &shape)
{
    if constexpr (AscendC::Std::is_tuple_v<S>) {
        return std::apply([](const auto &...parts) { return (int64_t{1} * ... * volume(parts)); }, shape);
    } else {
        return shape;
    }
}

// The offset within the axes from `axis` on. One number for several axes runs fastest in the first.
template <size_t axis = 0, class C, class S, class D>
constexpr int64_t offset_of(const C &coord, const S &shape, const D &stride)
{
    using std::get;
    if constexpr (!AscendC::Std::is_tuple_v<S>) {
        return int64_t(coord) * int64_t(stride);
    } else if constexpr (axis == std::tuple_size_v<S>) {
        return 0;
    } else if constexpr (AscendC::Std::is_tuple_v<C>) {
        return offset_of(get<axis>(coord), get<axis>(shape), get<axis>(stride)) +
               offset_of<axis + 1>(coord, shape, stride);
    } else {
        int64_t index = coord, extent = volume(get<axis>(shape));
        bool last = axis + 1 == std::tuple_size_v<S>;
        return offset_of(last ? index : index % extent, get<axis>(shape), get<axis>(stride)) +
               offset_of<axis + 1>(index / extent, shape, stride);
    }
}

template <class... T>
Object python_tuple(const std::tuple<T...> &items)
{
    return std::apply([](auto... item) {
        const int64_t numbers[] = {int64_t(item)..., 0};
        return to_python(span(numbers, sizeof...(T)));
    }, items);
}

template <class L>
Object shape_of(const L &layout) { return python_tuple(layout.GetShape()); }

}  // namespace aicore_sim

namespace AscendC {

template <class ShapeType, class StrideType>
struct Layout {
    constexpr Layout(const ShapeType &shape = {}, const StrideType &stride = {}) : shape(shape), stride(stride) {}

    constexpr Layout &layout() { return *this; }
    constexpr const Layout &layout() const { return *this; }
    constexpr ShapeType &GetShape() { return shape; }
    constexpr const ShapeType &GetShape() const { return shape; }
    constexpr StrideType &GetStride() { return stride; }
    constexpr const StrideType &GetStride() const { return stride; }
    template <class C>
    constexpr auto operator()(const C &coord) const { return aicore_sim::offset_of(coord, shape, stride); }

private:
    ShapeType shape;
    StrideType stride;
};

template <class S, class D>
constexpr Layout<S, D> MakeLayout(const S &shape, const D &stride) { return {shape, stride}; }

template <class C, class S, class D>
constexpr auto Crd2Idx(const C &coord, const Layout<S, D> &layout) { return layout(coord); }
template <class C, class S, class D>
constexpr auto Crd2Idx(const C &coord, const S &shape, const D &stride) { return MakeLayout(shape, stride)(coord); }

template <class T>
struct is_layout : std::false_type {};
template <class S, class D>
struct is_layout<Layout<S, D>> : std::true_type {};

template <class T, TPosition pos = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = pos;

    constexpr TensorTrait(const LayoutType &layout = {}) : layout(layout) {}
    LayoutType &GetLayout() { return layout; }
    const LayoutType &GetLayout() const { return layout; }
    void SetLayout(const LayoutType &other) { layout = other; }

private:
    LayoutType layout;
};

template <class T, TPosition pos, class LayoutType>
constexpr TensorTrait<T, pos, LayoutType> MakeTensorTrait(const LayoutType &layout) { return {layout}; }

template <class T>
struct is_tensorTrait : std::false_type {};
template <class T, TPosition pos, class LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : std::true_type {};

template <class T, class U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

}  // namespace AscendC

template <class T, AscendC::TPosition pos, class LayoutType>
struct aicore_sim::Primitive<AscendC::TensorTrait<T, pos, LayoutType>> {
    using type = T;
};
