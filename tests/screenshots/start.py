def scene(stage):
    stage.shoot("start")
