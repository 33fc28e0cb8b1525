"""Holds the stage, the locks and every other file of the state folder. `folder` names them all."""
