"""What the Try and Layout pages need beyond the API."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from inkdigit.imaging.character import prepare_character
from inkdigit.imaging.geometry import Strip, cut_out
from inkdigit.imaging.line import LinePreparation
from inkdigit.imaging.load import load_page
from inkdigit.locate.layout import parsed_layout
from inkdigit.readers.forms import FormReader
from inkdigit.web.uploads import computed, data_url, uploads

router = APIRouter(prefix="/ui", include_in_schema=False)


@router.post("/picture")
async def picture(
    request: Request,
    box: Annotated[list[int] | None, Query(min_length=4, max_length=4)] = None,
    character: bool = False,
) -> dict[str, Any]:
    """The page, since a browser cannot decode TIFF or PDF, and the network's view of it."""
    [(_, content)] = await uploads(request)

    def work() -> dict[str, Any]:
        page = load_page(content)
        crop = (
            cut_out(page, Strip.of_box(*box).padded(0.3, 0.1), 48)
            if box and min(box[2:]) > 0
            else page
        )
        seen = (prepare_character if character else LinePreparation().prepare)(crop)[0]
        return {
            "width": page.shape[1],
            "height": page.shape[0],
            "picture": data_url(page),
            "seen": data_url(seen, suffix=".png"),
        }

    return await computed(request, work)


@router.post("/form")
async def form(request: Request) -> dict[str, Any]:
    """Try a layout on a scan. Its reference is the one uploaded, never a file of this machine."""
    layout, reference, scan = await uploads(request, 3)

    def work() -> dict[str, Any]:
        parsed = parsed_layout(layout.content.decode(errors="replace"), lambda _: reference.content)
        return next(FormReader(parsed, request.app.state.reader).read_all(scan.content)).to_dict()

    return await computed(request, work)
