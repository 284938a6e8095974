"""Label solar filaments in H-alpha frames with EdgeAttNet.

The names below load on first use, so importing the package needs neither torch nor Qt.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
