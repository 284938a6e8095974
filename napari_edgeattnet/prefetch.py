"""Running slow work on a few items in advance."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor


def prefetch[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int = 1,
    pool: Executor | None = None,
) -> Generator[Future[Result]]:
    """A future for each item, in order. Only a few run ahead, so memory stays flat."""
    pool = pool or ThreadPoolExecutor(workers)
    started: deque[Future[Result]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > workers:
                yield started.popleft()
        yield from started
        started.clear()
    finally:
        for future in started:
            future.cancel()
        pool.shutdown()
