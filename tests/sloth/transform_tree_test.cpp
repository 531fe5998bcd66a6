#include "support/hierarchy_node.hpp"

#include <deque>
#include <map>
#include <memory>
#include <ranges>
#include <utility>

using namespace test;

namespace {

using Children = decltype(std::declval<Node&>().children());
using Descendants = decltype(std::declval<const Node&>().descendants());
static_assert(std::ranges::forward_range<Children> && std::ranges::view<Children> &&
              std::ranges::common_range<Children>);
static_assert(std::ranges::forward_range<Descendants> && std::ranges::borrowed_range<Descendants>);
static_assert(std::same_as<std::ranges::range_reference_t<Children>, Node&>);
static_assert(std::same_as<std::ranges::range_reference_t<Descendants>, const Node&>);
static_assert(std::same_as<std::iterator_traits<std::ranges::iterator_t<Children>>::iterator_category,
                           std::forward_iterator_tag>);

using Refs = decltype(std::declval<sloth::NodeRef<float>>().children());
using ConstRefs = decltype(std::declval<sloth::ConstNodeRef<float>>().descendants());
static_assert(std::ranges::forward_range<Refs> && std::ranges::view<Refs> &&
              std::ranges::borrowed_range<ConstRefs>);
static_assert(std::same_as<std::ranges::range_reference_t<ConstRefs>, sloth::ConstNodeRef<float>>);

/// r(a(b(c) d) e f(g)), with each node's letter as its user data.
template <class N>
struct Lettered {
    std::map<char, std::unique_ptr<N>> nodes;

    Lettered() {
        for (const char letter : std::string("rabcdefg"))
            (nodes[letter] = std::make_unique<N>())->set_user_data(static_cast<std::uint64_t>(letter));
        for (const char* link : {"ra", "ab", "bc", "ad", "re", "rf", "fg"})
            nodes[link[0]]->add_child(*nodes[link[1]]);
    }

    N& operator()(char letter) { return *nodes.at(letter); }
};

template <class Range, class Visit>
std::string spell(const Range& range, Visit visit) {
    std::string letters;
    for (const auto& node : range) {
        letters += static_cast<char>(node.user_data());
        visit(letters.back());
    }
    return letters;
}

template <class Range>
std::string spell(const Range& range) {
    return spell(range, [](char) {});
}

}  // namespace

TEST_CASE_TEMPLATE("children come in insertion order, and descendants depth first", N, EACH_STORAGE) {
    Lettered<N> at;
    CHECK(spell(at('r').children()) == "aef");
    CHECK(spell(at('r').descendants()) == "abcdefg");
    CHECK(spell(at('a').descendants()) == "bcd");
    CHECK(at('c').descendants().empty());
    CHECK(&at('r').children().front() == &at('a'));
    CHECK(std::ranges::distance(at('r').descendants()) == 7);
    const auto all = at('r').descendants();
    CHECK(std::ranges::find(all, 'd', &N::user_data)->parent() == &at('a'));
    auto walk = at('r').children().begin();
    CHECK(&*walk++ == &at('a'));
    CHECK(&*walk == &at('e'));
}

// clang 14 and 15 cannot compile libstdc++'s views.
#if !defined(__clang__) || __clang_major__ >= 16
TEST_CASE("the ranges work with views") {
    Lettered<Node> at;
    auto leaves =
        at('r').descendants() | std::views::filter([](const Node& node) { return node.children().empty(); });
    CHECK(std::ranges::distance(leaves) == 4);
}
#endif

TEST_CASE_TEMPLATE("siblings lead to each other, and to nothing at the ends of the row", N, EACH_STORAGE) {
    Lettered<N> at;
    const N& middle = at('e');
    CHECK((middle.previous_sibling() == &at('a') && middle.next_sibling() == &at('f')));
    CHECK((at('a').next_sibling() == &middle && at('f').previous_sibling() == &middle));
    CHECK((!at('a').previous_sibling() && !at('f').next_sibling()));
    for (const char alone : {'r', 'c'}) CHECK((!at(alone).previous_sibling() && !at(alone).next_sibling()));
}

TEST_CASE_TEMPLATE("root and is_ancestor_of follow the links", N, EACH_STORAGE) {
    Lettered<N> at;
    CHECK(&at('c').root() == &at('r'));
    CHECK(&std::as_const(at('r')).root() == &at('r'));
    std::string pairs;
    for (const auto& [upper, a] : at.nodes)
        for (const auto& [lower, b] : at.nodes)
            if (a->is_ancestor_of(*b)) pairs += {upper, lower, ' '};
    CHECK(pairs == "ab ac ad bc fg ra rb rc rd re rf rg ");
}

TEST_CASE_TEMPLATE("a walk goes on behind a visited node that is destroyed or reparented", N, EACH_STORAGE) {
    Lettered<N> at;
    N elsewhere;
    const auto destroy = [&](const std::string& doomed) {
        return [&at, doomed](char letter) {
            if (doomed.find(letter) != std::string::npos) at.nodes[letter].reset();
        };
    };
    SUBCASE("every child destroyed") {
        CHECK(spell(at('r').children(), destroy("aef")) == "aef");
        CHECK(at('r').children().empty());
    }
    SUBCASE("every child destroyed behind the iterator") {
        for (auto walk = at('r').children().begin(); walk != at('r').children().end();)
            at.nodes[static_cast<char>(walk++->user_data())].reset();
        CHECK(at('r').children().empty());
    }
    SUBCASE("some descendants destroyed") {
        CHECK(spell(at('r').descendants(), destroy("bdg")) == "abdefg");
        CHECK(spell(at('r').descendants()) == "aef");
    }
    SUBCASE("every child moved away") {
        CHECK(spell(at('r').descendants(), [&](char letter) { elsewhere.add_child(at(letter)); }) == "aef");
        CHECK(spell(elsewhere.descendants()) == "abcdefg");
    }
    SUBCASE("flattened under the root") {
        spell(at('r').descendants(), [&](char letter) { at('r').add_child(at(letter)); });
        CHECK(spell(at('r').children()) == "aefbcdg");
    }
    SUBCASE("a child added to the visited node") {
        elsewhere.set_user_data('x');
        CHECK(spell(at('r').descendants(), [&](char letter) {
                  if (letter == 'e') at('e').add_child(elsewhere);
              }) == "abcdefg");
    }
}

TEST_CASE_TEMPLATE("siblings can be reordered, which moves nothing", N, EACH_STORAGE) {
    Lettered<N> at;
    at('r').resolve_subtree();
    CHECK(at('f').place_before(&at('a')) == Status::ok);
    CHECK(spell(at('r').children()) == "fae");
    at('a').place_before(nullptr);
    at('e').place_before(&at('e'));
    at('r').add_child(at('f'));
    CHECK(spell(at('r').children()) == "fea");
    for (const std::size_t index : {2U, 1U, 1U, 0U}) {
        CHECK(at('f').set_sibling_index(index) == Status::ok);
        CHECK(at('f').sibling_index() == index);
    }
    CHECK(at('f').set_sibling_index(3) == Status::bad_index);
    CHECK(at('f').place_before(&at('b')) == Status::not_sibling);
    CHECK(spell(at('r').children()) == "fea");
    CHECK(!at('g').is_dirty());

    N other_root;
    CHECK(at('r').sibling_index() == 0);
    CHECK(at('r').set_sibling_index(0) == Status::ok);
    CHECK(at('r').set_sibling_index(1) == Status::bad_index);
    CHECK(at('r').place_before(&other_root) == Status::not_sibling);
}

TEST_CASE_TEMPLATE("a clone has the shape and the local state of its original", N, EACH_STORAGE) {
    Lettered<N> at;
    at('d').set_local_euler_degrees({0, 370, 0});
    std::deque<N> storage;
    std::map<const N*, N*> copy_of;
    const auto make = [&](const N& original) -> N& {
        storage.emplace_back().set_user_data(original.user_data() - 'a' + 'A');
        return *(copy_of[&original] = &storage.back());
    };
    CHECK(!at('a').clone_subtree(make).parent());
    N& copy = at('r').clone_subtree(make);
    CHECK(spell(copy.descendants()) == "ABCDEFG");
    for (const N& original : at('r').descendants()) {
        CHECK(copy_of[&original]->parent() == copy_of[original.parent()]);
        CHECK(copy_of[&original]->local_state() == original.local_state());
    }
}

TEST_CASE("cloning into a node that has links asserts") {
    Lettered<Node> at;
    CHECK(assert_of([&] {
              at('c').clone_subtree([&](const Node&) -> Node& { return at('r'); });
          }).starts_with("Transform::clone_subtree"));
}
