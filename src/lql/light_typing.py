"""The names of `typing` that lql uses, without their cost at run time. A type checker sees the originals.

Importing `typing`, and letting its `NamedTuple` compile a constructor for each class, would be a seventh of the CPU of
`lql list`. To use another name that only annotates, add it to both lists below.
"""

from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, ClassVar, Generic, NamedTuple, Protocol, Self, TextIO, TypeAlias, TypeVar
else:

    class _Annotation:
        """What a name that only annotates must do at run time: be subscripted, joined with `|` or inherited from."""

        def __class_getitem__(cls, _):
            return cls

    Any = BinaryIO = ClassVar = Generic = Protocol = Self = TextIO = TypeAlias = _Annotation

    def TypeVar(name, **bounds):
        return _Annotation

    class NamedTuple(tuple):
        """An immutable value whose fields are its class's annotations: `class Page(NamedTuple): size: int = 50`."""

        def __init_subclass__(cls):
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            for place, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(place)))

        def __new__(cls, /, *values, **named):
            for name in cls._fields[len(values) :]:
                if name in named:
                    values += (named.pop(name),)
                elif name in cls._field_defaults:
                    values += (cls._field_defaults[name],)
            if named or len(values) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes each of {cls._fields} once, and nothing else")
            return tuple.__new__(cls, values)

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is immutable")

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, /, **changes):
            return type(self)(**self._asdict() | changes)
