"""Prints the Python client's public names, with their signatures."""

import inspect
import re

import ptykeep


def signature(function: object) -> str:
    return re.sub(r"['\"]| at 0x\w+", "", str(inspect.signature(function)))


for name in sorted(ptykeep.__all__):
    value = getattr(ptykeep, name)
    if not inspect.isclass(value):
        print(name + (signature(value) if inspect.isfunction(value) else ""))
        continue
    bases = [base.__name__ for base in value.__mro__[1:] if base.__name__ in ptykeep.__all__]
    print(f"class {name}({', '.join(bases[:1])})")
    members = {}
    # What a public base has is listed under that base.
    for owner in reversed(value.__mro__):
        if not owner.__module__.startswith("ptykeep") or owner.__name__ in bases:
            continue
        members.update({key: f"{key}: {kind}" for key, kind in inspect.get_annotations(owner).items()})
        for key, member in vars(owner).items():
            if inspect.isfunction(member):
                members[key] = "async " * inspect.iscoroutinefunction(member) + key + signature(member)
            elif isinstance(member, property):
                members[key] = key
    for key in sorted(members):
        if not key.startswith("_") or re.fullmatch(r"__(init|a?enter|a?iter)__", key):
            print(f"    {members[key]}")
