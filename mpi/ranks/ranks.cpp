#include "mpi/ranks/ranks.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>

#include "tetrefine/errors.hpp"

namespace tetrefine::mpi {
namespace {

/// An exception on its way to the other ranks. It takes no memory, since that may be what failed.
struct Failure {
  enum class Kind { other, input, expression, mesh, too_large, backend } kind = Kind::other;
  std::size_t bytes_needed = 0;
  std::size_t option_start = 0;
  std::size_t option_size = 0;
  std::array<char, 2048> text{};

  void note(Kind its_kind, const char* words) {
    kind = its_kind;
    std::snprintf(text.data(), text.size(), "%s", words);
  }
  void note(Kind its_kind, const Error& error) {
    note(its_kind, error.what());
    if (error.message().size() >= text.size()) return;
    option_start = error.message().option_start;
    option_size = error.message().option_size;
  }

  void note_current() noexcept {
    try {
      throw;
    } catch (const InvalidMesh& error) {
      note(Kind::mesh, error);
    } catch (const InvalidExpression& error) {
      note(Kind::expression, error);
    } catch (const InvalidInput& error) {
      note(Kind::input, error);
    } catch (const TooLarge& error) {
      note(Kind::too_large, error);
      bytes_needed = error.bytes_needed();
    } catch (const BackendError& error) {
      note(Kind::backend, error);
    } catch (const Error& error) {
      note(Kind::other, error);
    } catch (const std::bad_alloc&) {
      note(Kind::too_large, "out of memory on the host");
      bytes_needed = 1;
    } catch (const std::exception& error) {
      note(Kind::other, error.what());
    } catch (...) {
      note(Kind::other, "an unknown exception");
    }
  }

  [[noreturn]] void raise(int rank) const {
    Message words(text.data());
    words.option_start = option_start;
    words.option_size = option_size;
    const Message message = words.after("on rank " + std::to_string(rank) + ": ");
    if (kind == Kind::mesh) throw InvalidMesh(message, {});
    if (kind == Kind::expression) throw InvalidExpression(message);
    if (kind == Kind::input) throw InvalidInput(message);
    if (kind == Kind::too_large) throw TooLarge(message, bytes_needed);
    if (kind == Kind::backend) throw BackendError(message);
    throw Error(message);
  }
};

bool is_running() {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

}  // namespace

Ranks::Ranks(MPI_Comm communicator) {
  if (!is_running()) throw InvalidInput("MPI has not been initialised, or has been finalised");
  if (communicator == MPI_COMM_NULL) throw InvalidInput("the communicator is null");
  int size = 0;
  MPI_Comm_size(communicator, &size);
  MPI_Comm_rank(communicator, &rank_);
  everyone_.resize(size);
  std::iota(everyone_.begin(), everyone_.end(), 0);
  MPI_Comm_dup(communicator, &communicator_);
  // mpi4py has errors returned, and nothing here could go on after one.
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
}

Ranks::~Ranks() {
  if (is_running()) MPI_Comm_free(&communicator_);
}

void Ranks::run_together(const std::function<void()>& work) {
  is_failure_known_ = false;
  try {
    work();
    agree();
  } catch (...) {
    if (!is_failure_known_) poll(/*has_failed=*/true);
    throw;
  }
}

MPI_Comm Ranks::agree() {
  poll(/*has_failed=*/false);
  return communicator_;
}

void Ranks::poll(bool has_failed) {
  ++traffic.waits;
  int first = has_failed ? rank_ : size();
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator_);
  is_failure_known_ = first < size();
  if (!is_failure_known_) return;
  Failure failure;
  if (first == rank_) failure.note_current();
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, communicator_);
  if (!has_failed) failure.raise(first);
}

bool Ranks::any_after_failure(bool holds) const {
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_CXX_BOOL, MPI_LOR, communicator_);
  return holds;
}

std::int64_t Ranks::sum_before(std::int64_t value) {
  std::int64_t through = 0;
  MPI_Scan(&value, &through, 1, MPI_INT64_T, MPI_SUM, agree());
  return through - value;
}

void Ranks::trade(const std::vector<int>& partners, const Outgoing& outgoing,
                  const std::function<void*(std::size_t, std::size_t)>& make_room) {
  // MPI counts in `int`.
  constexpr std::size_t longest = std::size_t{1} << 30;
  const std::size_t count = partners.size();
  std::vector<std::uint64_t> sizes(2 * count);
  std::vector<MPI_Request> requests(2 * count);
  agree();
  for (std::size_t k = 0; k < count; ++k) {
    sizes[count + k] = outgoing[k].size();
    traffic.bytes += partners[k] == rank_ ? 0 : outgoing[k].size();
    MPI_Irecv(&sizes[k], 1, MPI_UINT64_T, partners[k], 0, communicator_, &requests[k]);
    MPI_Isend(&sizes[count + k], 1, MPI_UINT64_T, partners[k], 0, communicator_,
              &requests[count + k]);
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);

  std::vector<std::byte*> places;
  places.reserve(count);
  for (std::size_t k = 0; k < count; ++k)
    places.push_back(static_cast<std::byte*>(make_room(k, sizes[k])));
  requests.clear();
  requests.reserve(2 * count + std::reduce(sizes.begin(), sizes.end()) / longest);
  agree();
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t done = 0; done < sizes[k]; done += longest) {
      MPI_Irecv(places[k] + done, static_cast<int>(std::min(longest, sizes[k] - done)), MPI_BYTE,
                partners[k], 0, communicator_, &requests.emplace_back());
    }
    for (std::size_t done = 0; done < outgoing[k].size(); done += longest) {
      MPI_Isend(&outgoing[k][done], static_cast<int>(std::min(longest, outgoing[k].size() - done)),
                MPI_BYTE, partners[k], 0, communicator_, &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace tetrefine::mpi
