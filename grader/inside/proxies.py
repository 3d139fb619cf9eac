"""What a check holds in place of the learner's functions and objects."""

from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn, Protocol

from grader.inside.cases import Owner


class Running(Protocol):
    """The session that is running the check."""

    def call(self, function: "Function", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def read(self, owner: Owner, name: str) -> Any: ...

    def item(self, owner: Owner, key: object) -> Any: ...

    def assign(self, owner: Owner, method: str, *args: object) -> None: ...


@dataclass(frozen=True)
class Function:
    """A function or method of the learner's, which a check calls as if it were local."""

    session: ClassVar[Running]

    name: str
    owner: Owner | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.session.call(self, args, kwargs)


class Functions:
    """The `solution` that a check takes."""

    def __init__(self, names: list[str]) -> None:
        vars(self).update({name: Function(name) for name in names})

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{name} is not among the functions in exercise.toml")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a check cannot set {name} in the solution; pass it as an argument")


class Instance:
    """An object of the learner's, with the reference's twin of it, to which the same is done."""

    __ndkata__: Owner

    def __init__(self, owner: Owner) -> None:
        vars(self)["__ndkata__"] = owner  # No attribute of the learner's can have this name.

    def __getattr__(self, name: str) -> Any:
        return Function.session.read(self.__ndkata__, name)

    def __setattr__(self, name: str, value: object) -> None:
        Function.session.assign(self.__ndkata__, "__setattr__", name, value)

    def __delattr__(self, name: str) -> None:
        Function.session.assign(self.__ndkata__, "__delattr__", name)

    def __getitem__(self, key: object) -> Any:
        return Function.session.item(self.__ndkata__, key)

    def __setitem__(self, key: object, value: object) -> None:
        Function.session.assign(self.__ndkata__, "__setitem__", key, value)

    def __delitem__(self, key: object) -> None:
        Function.session.assign(self.__ndkata__, "__delitem__", key)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return Function("__call__", self.__ndkata__)(*args, **kwargs)

    def __iter__(self) -> NoReturn:
        raise TypeError("a check cannot loop over a solution's object; use compare or expect_close")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("== cannot judge a solution's object; use compare or expect_close")

    __hash__ = object.__hash__
