#pragma once

// Every exchange begins by asking whether a rank has failed. One that has answers so from its
// handler, whichever exchange the others are at, and then all throw. So none waits for ever.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <mpi.h>

namespace tetrefine::mpi {

/// One list for each rank, or for each partner.
template <class T>
using Lists = std::vector<std::vector<T>>;

template <class T>
[[nodiscard]] std::vector<T> joined(Lists<T> lists) {
  std::size_t size = 0;
  for (const std::vector<T>& list : lists) size += list.size();
  std::vector<T> all;
  all.reserve(size);
  for (std::vector<T>& list : lists) {
    all.insert(all.end(), list.begin(), list.end());
    list = std::vector<T>();
  }
  return all;
}

class Ranks {
 public:
  /// It talks on a copy of the communicator.
  explicit Ranks(MPI_Comm communicator);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  /// How often this rank has waited for all, and what it has sent to partners.
  struct Traffic {
    std::size_t waits = 0;
    std::size_t bytes = 0;
  } traffic;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return static_cast<int>(everyone_.size()); }

  /// Does `work`, within which the calls below are made. If it throws on any rank, it does on all.
  template <class Work>
  auto together(const Work& work) {
    using Result = std::invoke_result_t<Work>;
    if constexpr (std::is_void_v<Result>) {
      run_together(work);
    } else {
      std::optional<Result> result;
      run_together([&] { result.emplace(work()); });
      return std::move(result).value();
    }
  }

  /// Returns if no rank has failed. Then the communicator is free for a call that cannot throw.
  MPI_Comm agree();

  /// Replaces each value with its sum, least or greatest over the ranks.
  template <class T>
  void reduce(std::span<T> values, MPI_Op operation) {
    static_assert(sizeof(T) == 8);
    MPI_Datatype type = std::is_floating_point_v<T> ? MPI_DOUBLE
                        : std::is_signed_v<T>       ? MPI_INT64_T
                                                    : MPI_UINT64_T;
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation,
                  agree());
  }
  template <class T>
  [[nodiscard]] T sum(T value) {
    reduce<T>({&value, 1}, MPI_SUM);
    return value;
  }
  template <class T>
  [[nodiscard]] T max(T value) {
    reduce<T>({&value, 1}, MPI_MAX);
    return value;
  }
  [[nodiscard]] bool any(bool holds) { return max<std::int64_t>(holds ? 1 : 0) != 0; }
  /// The same once `together` has thrown.
  [[nodiscard]] bool any_after_failure(bool holds) const;
  /// The sum over the lower ranks.
  [[nodiscard]] std::int64_t sum_before(std::int64_t value);

  /// Sends a list to each partner, of whom this rank must be one in turn, and returns theirs.
  template <class T>
  [[nodiscard]] Lists<T> exchange(const std::vector<int>& partners, const Lists<T>& lists) {
    std::vector<std::span<const std::byte>> outgoing;
    for (const std::vector<T>& list : lists) outgoing.push_back(std::as_bytes(std::span(list)));
    return receive<T>(partners, outgoing);
  }
  /// The same with all ranks.
  template <class T>
  [[nodiscard]] Lists<T> exchange(const Lists<T>& lists) {
    return exchange(everyone_, lists);
  }
  /// Each rank's list, on all.
  template <class T>
  [[nodiscard]] Lists<T> gather(const std::vector<T>& own) {
    return receive<T>(everyone_, std::vector(everyone_.size(), std::as_bytes(std::span(own))));
  }
  /// The same for one value a rank.
  template <class T>
  [[nodiscard]] std::vector<T> each(const T& own) {
    return joined(gather(std::vector{own}));
  }

 private:
  using Outgoing = std::vector<std::span<const std::byte>>;

  template <class T>
  Lists<T> receive(const std::vector<int>& partners, const Outgoing& outgoing) {
    static_assert(std::is_trivially_copyable_v<T>);
    Lists<T> incoming(partners.size());
    trade(partners, outgoing, [&](std::size_t partner, std::size_t bytes) -> void* {
      incoming[partner].resize(bytes / sizeof(T));
      return incoming[partner].data();
    });
    return incoming;
  }

  void trade(const std::vector<int>& partners, const Outgoing& outgoing,
             const std::function<void*(std::size_t partner, std::size_t bytes)>& make_room);
  void run_together(const std::function<void()>& work);
  /// Called with an exception in flight if this rank `has_failed`. Otherwise it throws another's.
  void poll(bool has_failed);

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  std::vector<int> everyone_;
  /// Whether all know of the exception in flight.
  bool is_failure_known_ = false;
};

}  // namespace tetrefine::mpi
