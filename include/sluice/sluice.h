/* Sluice: the collision module of your 3D engine. This header includes all the others. */
#ifndef SLUICE_SLUICE_H
#define SLUICE_SLUICE_H

#include "body.h"
#include "capture.h"
#include "character.h"
#include "contact.h"
#include "cooked.h"
#include "diagnose.h"
#include "draw.h"
#include "filter.h"
#include "jobs.h"
#include "narrowphase.h"
#include "netcode.h"
#include "profile.h"
#include "query.h"
#include "query_filter.h"
#include "shape.h"
#include "types.h"
#include "world.h"

#endif
