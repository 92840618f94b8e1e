#include "emulator-hooks/store/nap.hpp"

#include <chrono>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#endif

namespace gcnspv::store {

void nap() {
#ifdef _WIN32
  // A plain sleep lasts until the next tick of 15.6 ms, and so misses the gaps between another's
  // transactions. Windows 10 has timers that need no tick, and mingw-w64 10 lacks their flag.
  constexpr DWORD highResolution = 2;
  if (const HANDLE timer =
          CreateWaitableTimerExW(nullptr, nullptr, highResolution, TIMER_ALL_ACCESS)) {
    const LARGE_INTEGER due = {.QuadPart = -10'000}; // From now, in steps of 100 ns.
    if (SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE) != 0) {
      WaitForSingleObject(timer, INFINITE);
    }
    CloseHandle(timer);
    return;
  }
#endif
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

} // namespace gcnspv::store
