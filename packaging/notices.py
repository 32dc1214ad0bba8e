"""notices.py FOLDER: prints the licences of all that a wheel bundles, from the packages that `dist` put in FOLDER."""

import json
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

FROM_CONDA = [
    *("cereal", "clblast", "clhpp", "cli11", "eigen", "fmt", "icu", "nlohmann_json"),
    *("ocl-icd", "opencl-headers", "tsl_robin_map", "xxhash"),
]
FROM_DEBIAN = ["libhwy1", "libpugixml1v5", "librandom123-dev"]
FROM_PYPI = ["nanobind", "nvidia-cuda-runtime"]


def licences(work: Path) -> Iterator[tuple[str, list[Path]]]:
    records = [json.loads(path.read_text()) for path in (work / "libraries/conda-meta").glob("*.json")]
    for name in FROM_CONDA:
        (record,) = (record for record in records if record["name"] == name)
        texts = Path(record["extracted_package_dir"], "info/licenses").rglob("*")
        yield f"{name} {record['version']} ({record['license']})", sorted(texts)
    yield "libstdc++", sorted((work / "compiler/share/licenses/libstdc++").iterdir())
    for name in FROM_DEBIAN:
        yield name, [work / "debian/usr/share/doc" / name / "copyright"]
    # Debian's notice of Highway only points to this text.
    yield "The Apache License 2.0", [Path("/usr/share/common-licenses/Apache-2.0")]
    for name in FROM_PYPI:
        files = metadata.files(name) or []
        yield name, [Path(file.locate()) for file in files if file.name.upper().startswith("LICENSE")]
    # The package of CCCL has only NVIDIA's terms. Those of CUB, the part in use, open each of its headers.
    (header,) = (file for file in metadata.files("nvidia-cuda-cccl") or [] if file.name == "block_reduce.cuh")
    notice = work / "cub.txt"
    notice.write_text(header.read_text().partition("*/")[0].strip("/*\n"))
    yield "CUB", [notice]


def main() -> None:
    print("This wheel holds code of the projects below, each under its own licence.")
    for title, paths in licences(Path(sys.argv[1])):
        texts = [path.read_text(errors="replace") for path in paths if path.is_file()]
        if not texts:
            sys.exit(f"no licence was found for {title}")
        print("", "=" * 79, title, "=" * 79, *texts, sep="\n")


if __name__ == "__main__":
    main()
