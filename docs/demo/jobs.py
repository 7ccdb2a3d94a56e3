"""Makes the picture of each shipped job, beside its force: python docs/demo/jobs.py"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from camera import Camera
from make import HEIGHT, PLOT_WIDTH, SCENE_WIDTH, plot_picture
from PIL import Image

from compliant_control import load_scenario
from compliant_control.control.phases import SLIDE
from compliant_control.offline import run_offline
from compliant_control.report.task_scene import TaskScene

VIEWS = {
    "sanding": ((0.55, -0.42, 0.5), 0.9),
    "deburring": ((0.2, -0.27, 0.17), 0.995),
    "ultrasound": ((0.5, -0.25, 0.25), 0.85),
}
"""From the part to the eye, and the share of the slide after which the picture is taken."""


def main():
    for name, (eye, share) in VIEWS.items():
        scenario = load_scenario(name)
        run = run_offline(scenario)
        task = TaskScene(scenario)
        film = task.film(run)
        slides = np.flatnonzero(run.telemetry["phase"] == SLIDE)
        index = slides[int(share * len(slides))]
        middle = np.add(scenario.part.position, [0, 0, 0.02])
        camera = Camera(task.scene, middle + eye, middle, (SCENE_WIDTH, HEIGHT))
        plot = plot_picture(film, run.telemetry["force_target"], 0, index, slides[-1])
        sheet = Image.new("RGB", (SCENE_WIDTH + PLOT_WIDTH, HEIGHT))
        frame = film.frame(index)
        length = 0.1 * np.linalg.norm(eye)
        arrows = [(start, length * way / np.linalg.norm(way)) for start, way in frame.arrows]
        sheet.paste(camera.picture(replace(frame, arrows=arrows)))
        sheet.paste(plot, (SCENE_WIDTH, 0))
        sheet.quantize(255).save(Path(__file__).parents[1] / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
