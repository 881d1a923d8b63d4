#include "engine/job/common/rules.hpp"

#include <string>

#include "engine/job/common/errors.hpp"

namespace tetrefine::job {
namespace {

void check_for_point_input(const Job& job) {
  const std::string input = job.input.string();
  if (!job.insertion.delaunay) {
    fail<InvalidJob>({input + " holds points, not a mesh. Add ", option("delaunay"),
                      " to tetrahedralize them,\nor give a mesh as the input and use ",
                      option("insert"), " " + input});
  }
  const std::string lack = " needs a mesh, and " + input + " holds points";
  forbid(job.reading.region_field.has_value(), "region_field", {lack});
  forbid(job.weld, "weld",
         {lack, ". Equal points are merged anyway, and near ones by ", option("snap_distance")});
}

void check_without_points(const Job& job) {
  forbid(
      job.insertion.delaunay, "delaunay",
      {" has no points to work on. Add ", option("insert"),
       " FILE to insert some into " + job.input.string(), ",\nor give a point file as the input"});
  const Message lack{" requires ", "insert", ", or a point file as the input"};
  forbid(!job.point_reading.columns.empty(), "columns", {lack});
  forbid(job.insertion.snap_distance.has_value(), "snap_distance", {lack});
  forbid(job.point_map.has_value(), "point_map", {lack});
}

void check_without_remeshing(const Job& job) {
  const std::vector<Message> lack{" requires ",      option("adapt"), ", ",
                                  option("coarsen"), " or ",          option("improve")};
  forbid(job.pins.where.has_value(), "pins.where", lack);
  forbid(!job.pin_regions.empty(), "pin_regions", lack);
  forbid(job.pins.surfaces, "pins.surfaces", lack);
}

}  // namespace

void forbid(bool is_given, const std::string& name, std::vector<Message> reason) {
  reason.insert(reason.begin(), option(name));
  if (is_given) fail<InvalidJob>(reason);
}

void check_combination(const Job& job) {
  forbid(job.target.size_at_points != 0 && !job.insert, "size_at_points",
         {" requires ", option("insert")});
  if (io::is_point_file(job.input)) {
    check_for_point_input(job);
  } else if (!job.insert) {
    check_without_points(job);
  }
  forbid(
      job.coarsen && !job.adapt && !has_target(job), "coarsen",
      {" requires ", option("size"), ", ", option("size_at_points"), " or ", option("max_volume")});
  if (!remeshes(job)) check_without_remeshing(job);
}

}  // namespace tetrefine::job
