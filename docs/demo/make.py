"""Makes docs/demo.gif, a simulated run beside its force: python docs/demo/make.py"""

from pathlib import Path

import numpy as np
from camera import FINE, Camera
from PIL import Image, ImageDraw, ImageFont

from compliant_control import load_scenario
from compliant_control.control.phases import APPROACH, RETRACT
from compliant_control.offline import run_offline
from compliant_control.report.charts import BLUE, GREY, GRID, INK
from compliant_control.report.task_scene import TaskScene

FRAMES, FRAME_MS = 72, 100
HEIGHT, SCENE_WIDTH, PLOT_WIDTH = 380, 480, 360
EYE, LOOK_AT = (1.2, -0.95, 0.82), (0.35, 0.0, 0.355)


def plot_picture(film, targets, first, index, last):
    target = targets[first:last].max()
    tick = next(
        step for step in (2, 5, 10, 20, 50) if 7 * step > film.times[last] - film.times[first]
    )
    picture = Image.new("RGB", (FINE * PLOT_WIDTH, FINE * HEIGHT), "white")
    draw, time = ImageDraw.Draw(picture), film.times - film.times[first]

    def write(x, y, text, size=13, colour=GREY, anchor="ls"):
        draw.text((FINE * x, FINE * y), text, colour, ImageFont.load_default(FINE * size), anchor)

    def place(seconds, force):
        return 44 + 296 * seconds / time[last], 326 - 170 * force / target

    def stroke(seconds, force, colour, width):
        points = FINE * np.column_stack(place(np.array(seconds), np.array(force)))
        draw.line(points.ravel().tolist(), colour, FINE * width, "curve")

    for force in np.arange(0, target + 0.01, 5 if target > 10 else 1):
        stroke([0, time[last]], [force, force], GRID, 1)
        write(36, place(0, force)[1], f"{force:g}", anchor="rm")
    for second in range(0, int(time[last]) + 1, tick):
        write(place(second, 0)[0], 348, f"{second} s", anchor="ms")
    shown = slice(first, index + 2)
    stroke(time[shown], film.trace[shown], BLUE, 3 if tick == 2 else 2)
    x, y = place(time[index], film.trace[index])
    draw.ellipse([FINE * (x - 5), FINE * (y - 5), FINE * (x + 5), FINE * (y + 5)], "#e23818")
    write(44, 52, f"Simulated force, target {targets[index] or target:.0f} N", 15)
    write(44, 98, f"{film.trace[index]:.2f} N", 38, INK)
    write(340, 98, film.frame(index).readouts["Phase"], 18, BLUE, "rs")
    return picture.resize((PLOT_WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def main():
    scenario = load_scenario("geared_six_joint")
    run, task = run_offline(scenario), TaskScene(scenario)
    film, phase = task.film(run), run.telemetry["phase"]
    first, last = np.flatnonzero(phase == APPROACH)[-350], np.flatnonzero(phase == RETRACT)[-1]
    indices = np.linspace(first, last, FRAMES).astype(int)
    sheet = Image.new("RGB", (SCENE_WIDTH + PLOT_WIDTH, HEIGHT * FRAMES))
    camera = Camera(task.scene, EYE, LOOK_AT, (SCENE_WIDTH, HEIGHT))
    for number, index in enumerate(indices):
        plot = plot_picture(film, run.telemetry["force_target"], first, index, last)
        sheet.paste(camera.picture(film.frame(index)), (0, number * HEIGHT))
        sheet.paste(plot, (SCENE_WIDTH, number * HEIGHT))
    # With one palette and no dithering, what stands still is stored once.
    sheet = sheet.quantize(255, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
    frames = [sheet.crop((0, n * HEIGHT, sheet.width, (n + 1) * HEIGHT)) for n in range(FRAMES)]
    file = Path(__file__).parents[1] / "demo.gif"
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=FRAME_MS, loop=0)
    print(f"{file}: {file.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
