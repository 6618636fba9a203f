from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from stylo_audit.cli import options
from stylo_audit.report.escape import plain


@click.command("scan")
@options.trusted_option("HEAD", "The history to learn from. [default: HEAD]")
@options.table_options
@options.model_options
def command(trusted: str, format: str, output: Path | None, **settings: Any) -> None:
    """Build or update the profiles. Other commands do this as they need to."""
    scan = options.open_auditor(**settings).scan(trusted)
    text = f"{scan.commits:,} commits, {scan.read:,} of them read now. "
    text += f"{scan.profiles:,} of {scan.authors:,} authors have a profile.\n"
    if scan.missing_files:
        text += f"Skipped {scan.missing_files:,} file(s) missing from the object store.\n"
    text += f"Cache: {plain(scan.cache)} ({scan.cache_bytes / 2**20:.1f} MiB)\n"
    options.write(options.as_json(**asdict(scan)) if format == "json" else text, output)
