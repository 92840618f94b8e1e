#include "tests/store/fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace gcnspv::store {

Child::Child(const std::function<void()>& work) {
  std::fflush(stdout);
  id_ = fork();
  if (id_ < 0) {
    throw std::runtime_error("cannot fork");
  }
  if (id_ == 0) {
    EXPECT_NO_THROW(work());
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
}

bool Child::succeeds() const {
  int status = 0;
  return waitpid(id_, &status, 0) == id_ && status == 0;
}

bool Child::kill() const {
  ::kill(id_, SIGKILL);
  int status = 0;
  return waitpid(id_, &status, 0) == id_ && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

} // namespace gcnspv::store
