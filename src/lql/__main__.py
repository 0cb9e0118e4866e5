"""The entry point, and the only place that ends lql's own process."""

import gc
import os
import sys

from lql.runtime import early_connection

_INTERRUPTED = 130


def main() -> None:
    gc.freeze()
    gc.set_threshold(50_000)  # a run is short and makes few cycles; collecting during imports costs a tenth of it
    try:
        connections = early_connection.start(sys.argv[1:], os.environ)
        from lql import app
        from lql.host.process import this_process

        code = app.main(sys.argv[1:], this_process()._replace(connections=connections))
    except KeyboardInterrupt:
        code = _INTERRUPTED
    os._exit(code)  # output is flushed as it is written, so the interpreter's slow teardown has nothing to do


if __name__ == "__main__":
    main()
