#!/bin/bash
if [ "$(cat /app/total.txt)" = 100 ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
